#pragma once

#include "solver/preconditioners/transform/small_dft.hpp"

// A complex FFT in place, for a column of values in fast memory.
//
// A `Column` has the type `Value`; `column[row]`; and `each(count, work)`, which shares the calls `work(n)`
// among its threads and then waits for all of them. `table(entries)` gives those entries, or a nearer copy.
namespace graphsolve {

struct FftStage {
  Index radix;
  /// The values of one small transform lie so far apart.
  Index span;
  /// Where its (radix − 1) × span twiddles begin.
  Index first_twiddle;
};

template <class T>
struct Fft {
  Index length = 0;
  int stage_count = 0;
  std::array<FftStage, 20> stages{};
  OddRoots<T> odd_roots{};
  /// There are `length` − 1 twiddles.
  const Complex<T>* twiddles = nullptr;

  /// The transform takes values in their order, and leaves them in that of reversed digits. Its transpose is
  /// the same transform from that order back into the plain one. So nothing is ever sorted.
  template <class Column>
  GS_HD void run(const Column& column, bool transposed) const {
    GS_ROLLED
    for (int n = 0; n < stage_count; ++n) {
      const FftStage& stage = stages[transposed ? stage_count - 1 - n : n];
      switch (stage.radix) {
        case 8:
          run_stage<8>(column, stage, transposed);
          break;
        case 7:
          run_stage<7>(column, stage, transposed);
          break;
        case 5:
          run_stage<5>(column, stage, transposed);
          break;
        case 4:
          run_stage<4>(column, stage, transposed);
          break;
        case 3:
          run_stage<3>(column, stage, transposed);
          break;
        default:
          run_stage<2>(column, stage, transposed);
      }
    }
  }

 private:
  template <int R, class Column>
  GS_HD void run_stage(const Column& column, const FftStage& stage, bool transposed) const {
    const Index span = stage.span;
    const bool is_power_of_two = (span & (span - 1)) == 0;
    column.each(length / R, [&](Index n) {
      const Index offset = is_power_of_two ? n & (span - 1) : n % span;
      const Index first = (n - offset) * R + offset;
      std::array<Complex<typename Column::Value>, R> values;
      const auto twiddle = [&] {
        GS_UNROLL
        for (int q = 1; q < R; ++q)
          values[q] = values[q] * column.table(twiddles)[stage.first_twiddle + (q - 1) * span + offset];
      };
      GS_UNROLL
      for (int q = 0; q < R; ++q) values[q] = column[first + q * span];
      if (span > 1 && transposed) twiddle();
      values = small_dft<R>(values, odd_roots);
      if (span > 1 && !transposed) twiddle();
      GS_UNROLL
      for (int q = 0; q < R; ++q) column[first + q * span] = values[q];
    });
  }
};

/// A column that one thread has to itself.
template <class V>
struct PlainColumn {
  using Value = V;
  Complex<V>* rows;

  Complex<V>& operator[](Index row) const { return rows[row]; }
  template <class Entry>
  static const Entry* table(const Entry* entries) {
    return entries;
  }
  template <class Work>
  static void each(Index count, const Work& work) {
    for (Index n = 0; n < count; ++n) work(n);
  }
  template <int Batch, class Read, class Write>
  static void stream(Index count, const Read& read, const Write& write) {
    for (Index n = 0; n < count; ++n) write(n, read(n));
  }
};

}  // namespace graphsolve
