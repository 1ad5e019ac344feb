#pragma once

#include "solver/preconditioners/transform/fft.hpp"
#include "solver/preconditioners/transform/packs.hpp"
#include "solver/preconditioners/transform/ports.hpp"

// Sine, cosine and Hartley transforms of a tile of lines, in one pass over memory. Two real lines make one
// complex one. Each cell is multiplied by a factor and put into a row; an FFT of the same length follows; and
// two rows at a time give two amplitudes. The way back is the transpose.
//
// A column here also has `stream<Batch>(count, read, write)`, which is `each` with several reads in flight.
namespace graphsolve {

template <class T>
struct CellEntry {
  Complex<T> factor;
  Index row;
};

/// Amplitude m is the sum over n of `weights[m][n]` times row n. A mode that is its own partner is listed
/// twice.
template <class T>
struct ModePair {
  std::array<std::array<Complex<T>, 2>, 2> weights;
  std::array<Index, 2> rows, modes;
};

template <class T>
struct FourierTiles {
  static constexpr const char* name = "Fourier transform of lines";
  /// Around cuFFT, the tiles are in `spilled` and the kernel does only one side.
  enum class Part { whole, load, store };

  Lines lines;
  /// A tile has two to this power of columns.
  int column_bits = 0;
  /// A thread block may have so much shared memory.
  std::size_t shared_bytes = 0;
  /// Without pairs, the imaginary parts are spent on nothing. But no line then takes rounding errors from
  /// another.
  bool pairs_lines = true;
  Fft<T> fft{};
  /// An FFT that is longer than a line has a filter, and transforms the line by Bluestein's convolution.
  const Complex<T>* filter = nullptr;
  const CellEntry<T>* cells = nullptr;
  View<const ModePair<T>> pairs{};
  Complex<T>* spilled = nullptr;
  Part part = Part::whole;
  bool is_back = false;
  Ports<T> ports{};

  /// `width` counts a tile's columns, with all their lanes.
  GS_HD Index tile_lines(Index width) const { return pairs_lines ? 2 * width : width; }

  /// Where the lines of one column are. Those of its imaginary parts come a tile's width after its real ones.
  template <class V>
  class ColumnLines {
   public:
    static constexpr int lanes = lanes_in<T, V>;
    using Olds = std::array<double, std::size_t{2} * lanes>;

    GS_HD ColumnLines(const FourierTiles& kernel, Index tile, Index width, Index column)
        : ports_(detail::begun(kernel.ports)), stride_(kernel.lines.stride) {
      const Index first = tile * kernel.tile_lines(width) + column;
      GS_UNROLL
      for (int n = 0; n < 2 * lanes; ++n) {
        const Index line = first + n % lanes + (n >= lanes && kernel.pairs_lines ? width : 0);
        starts_[n] = kernel.lines.start(line);
        if (line < kernel.lines.count && (n < lanes || kernel.pairs_lines)) used_ = n + 1;
      }
    }

    GS_HD Complex<V> load(Index at) const {
      const auto half = [&](int first) {
        return from_lanes<T, V>([&](int lane) { return ports_.in[starts_[first + lane] + at * stride_]; });
      };
      return {half(0), half(lanes)};
    }
    GS_HD Olds before(Index at) const {
      Olds olds;
      GS_UNROLL
      for (int n = 0; n < 2 * lanes; ++n) olds[n] = ports_.out.before(starts_[n] + at * stride_);
      return olds;
    }
    GS_HD void store(Index at, const Complex<V>& value, const Olds& olds) const {
      GS_UNROLL
      for (int n = 0; n < 2 * lanes; ++n) {
        if (n < used_)
          ports_.out.store(starts_[n] + at * stride_, lane_of(n < lanes ? value.re : value.im, n % lanes),
                           olds[n]);
      }
    }

   private:
    Ports<T> ports_;
    Index stride_;
    std::array<Index, std::size_t{2} * lanes> starts_;
    int used_ = 0;
  };

  template <class Column, class V>
  GS_HD void run(const Column& column, const ColumnLines<V>& own) const {
    if (filter != nullptr) column.each(fft.length, [&](Index row) { column[row] = Complex<V>{V{}, V{}}; });
    load(column, own);
    GS_ROLLED
    for (int sweep = 0; sweep < (filter != nullptr ? 2 : 1); ++sweep) {
      if (sweep == 1) column.each(fft.length, [&](Index row) { column[row] = column[row] * filter[row]; });
      fft.run(column, filter != nullptr ? sweep == 1 : is_back);
    }
    store(column, own);
  }

  template <class Column, class V>
  GS_HD void load(const Column& column, const ColumnLines<V>& own) const {
    const CellEntry<T>* cell = column.table(cells);
    const ModePair<T>* pair_at = column.table(pairs.data);
    if (!is_back) {
      column.template stream<8>(
          lines.length, [&](Index at) { return own.load(at); },
          [&](Index at, const Complex<V>& value) { column[cell[at].row] = value * cell[at].factor; });
      return;
    }
    using Two = std::array<Complex<V>, 2>;
    column.template stream<4>(
        static_cast<Index>(pairs.size),
        [&](Index n) { return Two{own.load(pair_at[n].modes[0]), own.load(pair_at[n].modes[1])}; },
        [&](Index n, const Two& amplitudes) {
          const ModePair<T>& pair = pair_at[n];
          GS_UNROLL
          for (int side = 0; side < 2; ++side) {
            column[pair.rows[side]] =
                amplitudes[0] * pair.weights[0][side] + amplitudes[1] * pair.weights[1][side];
          }
        });
  }

  template <class Column, class V>
  GS_HD void store(const Column& column, const ColumnLines<V>& own) const {
    const CellEntry<T>* cell = column.table(cells);
    if (is_back) {
      column.template stream<8>(
          lines.length, [&](Index at) { return own.before(at); },
          [&](Index at, const auto& olds) { own.store(at, column[cell[at].row] * cell[at].factor, olds); });
      return;
    }
    column.each(static_cast<Index>(pairs.size), [&](Index n) {
      const ModePair<T> pair = column.table(pairs.data)[n];
      const Complex<V> first = column[pair.rows[0]];
      const Complex<V> second = column[pair.rows[1]];
      GS_UNROLL
      for (int side = 0; side < 2; ++side)
        own.store(pair.modes[side], first * pair.weights[side][0] + second * pair.weights[side][1], {});
    });
  }
};

/// A GPU's tile has a gap after every eight values, which keeps the last stage off one bank of memory.
GS_HD constexpr Index padded_place(Index place) { return place + place / 8; }

}  // namespace graphsolve
