#include "solver/preconditioners/transform/fourier_tables.hpp"

#include <span>

namespace graphsolve {
namespace {

constexpr std::array radices{8, 4, 2, 7, 5, 3};

bool is_smooth(Index count) {
  for (const int radix : radices) {
    while (count % radix == 0) count /= radix;
  }
  return count == 1;
}

/// The number 1, turned clockwise by this share of a circle.
Complex<double> turn(Count part, Count whole) {
  const double share = std::remainder(static_cast<double>(part % whole), static_cast<double>(whole));
  const double angle = 2 * std::numbers::pi * share / static_cast<double>(whole);
  return {std::cos(angle), -std::sin(angle)};
}

Complex<double> chirp(Count at, Count cells) { return turn(at * at, 2 * cells); }

/// How one kind of axis is reached through a complex FFT.
///
/// Cosines with a Neumann wall below follow Makhoul (1980): even cells go first, and odd ones follow in
/// reverse. Unlike walls shift each frequency by a half. A Dirichlet wall below turns cosines into sines, which
/// is the same as changing the sign of every other cell.
struct AxisRecipe {
  Harmonics axis;
  Count cells;
  bool is_shifted = axis.is_held_below != axis.is_held_above;

  Index row(Index at) const {
    if (axis.is_periodic) return at;
    return static_cast<Index>(at % 2 == 0 ? at / 2 : cells - 1 - at / 2);
  }
  Complex<double> factor(Index at) const {
    const double sign = at % 2 != 0 && is_shifted != axis.is_held_below ? -1 : 1;
    return turn(is_shifted ? row(at) : 0, 2 * cells).scaled(sign);
  }
  Index partner(Index k) const { return static_cast<Index>(is_shifted ? cells - 1 - k : (cells - k) % cells); }
  /// The partner's frequency has the conjugate weight.
  Complex<double> weight(Index k) const {
    const auto count = static_cast<double>(cells);
    if (axis.is_periodic) return Complex<double>{1, 1}.scaled(0.5 / std::sqrt(count));
    return turn(eighths(k), 8 * cells).scaled(std::sqrt((eighths(k) == 0 ? 0.25 : 0.5) / count));
  }
  double eigenvalue(Index k) const {
    Count angle = axis.is_periodic ? 4 * std::min<Count>(k, cells - k) : eighths(k);
    if (axis.is_held_below) angle = 2 * cells - angle;
    const double sine = turn(angle, 8 * cells).im;
    return 4 * axis.coupling * sine * sine;
  }
  /// Half a cell's phase, in turns over eight times the cells.
  Count eighths(Index k) const { return Count{2} * k + (is_shifted ? 1 : 0); }
};

}  // namespace

Index fft_length(Index cells) {
  if (is_smooth(cells)) return cells;
  Index length = 2 * cells - 1;
  while (length % 8 != 0 || !is_smooth(length)) ++length;
  return length;
}

FourierTables::FourierTables(const Harmonics& axis, Index cell_count, bool for_library)
    : fft{for_library ? cell_count : fft_length(cell_count)}, eigenvalues(cell_count) {
  const AxisRecipe recipe{axis, cell_count};
  const bool convolves = fft.length != cell_count;
  if (!for_library) plan_stages();
  if (convolves) plan_filter(cell_count);
  const auto with_chirp = [&](const Complex<double>& value, Index at) {
    return convolves ? value * chirp(at, cell_count) : value;
  };
  // Amplitudes are stored in the order of their rows, so that neighbouring threads touch neighbouring memory.
  const auto mode_of = [&](Index k) { return convolves || for_library ? k : reversed(k); };
  const auto row_of = [&](Index k) { return convolves ? (fft.length - k) % fft.length : mode_of(k); };

  for (Index k = 0; k < cell_count; ++k) {
    cells.push_back({with_chirp(recipe.factor(k), recipe.row(k)), recipe.row(k)});
    eigenvalues[mode_of(k)] = recipe.eigenvalue(k);
    const std::array both{k, recipe.partner(k)};
    if (mode_of(both[0]) > mode_of(both[1])) continue;
    ModePair<double>& pair = pairs.emplace_back();
    for (std::size_t mode = 0; mode < 2; ++mode) {
      const Complex<double> weight = recipe.weight(both.at(mode));
      pair.weights.at(mode).at(mode) = with_chirp(weight, both.at(mode));
      pair.weights.at(mode).at(1 - mode) = with_chirp({weight.re, -weight.im}, both.at(1 - mode));
      pair.rows.at(mode) = row_of(both.at(mode));
      pair.modes.at(mode) = mode_of(both.at(mode));
    }
  }
  std::ranges::sort(pairs, {}, [](const ModePair<double>& pair) { return pair.modes[0]; });
}

void FourierTables::plan_stages() {
  Index span = fft.length;
  for (const int radix : radices) {
    for (int k = 0; radix % 2 != 0 && k < radix; ++k)
      fft.odd_roots.roots.at(OddRoots<double>::place(radix, k)) = turn(-k, radix);
    while (span % radix == 0) {
      span /= radix;
      fft.stages.at(fft.stage_count++) = {radix, span, static_cast<Index>(twiddles.size())};
      for (Count q = 1; q < radix; ++q) {
        for (Index offset = 0; offset < span; ++offset)
          twiddles.push_back(turn(q * offset, Count{span} * radix));
      }
    }
  }
}

void FourierTables::plan_filter(Index cell_count) {
  filter.resize(fft.length);
  for (Index at = 0; at < cell_count; ++at) {
    const Complex<double> value = chirp(at, cell_count).scaled(1.0 / fft.length);
    filter[at] = filter[(fft.length - at) % fft.length] = {value.re, -value.im};
  }
  Fft<double> on_host = fft;
  on_host.twiddles = twiddles.data();
  on_host.run(PlainColumn<double>{filter.data()}, false);
}

Index FourierTables::reversed(Index frequency) const {
  Index row = 0;
  for (const FftStage& stage : std::span(fft.stages).first(fft.stage_count)) {
    row += frequency % stage.radix * stage.span;
    frequency /= stage.radix;
  }
  return row;
}

}  // namespace graphsolve
