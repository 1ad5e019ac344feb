#pragma once

#include "solver/krylov/stopping.hpp"
#include "solver/linalg/box_view.hpp"
#include "solver/linalg/region_view.hpp"
#include "solver/linalg/weights.hpp"

namespace graphsolve {

inline constexpr int highest_extrapolation = 3;
inline constexpr int most_remembered = highest_extrapolation + 1;

/// This state lives in device memory, and starts as zeros.
struct ExtrapolationState {
  /// How many solutions the history holds.
  Index count;
  /// The guess replaces the caller's x; the last solve's x joins the history.
  Flag is_better, is_kept;
  /// A power of two that brought the last b near 1, so that squares stay in range.
  double scale;
  /// The share of each difference in the guess.
  std::array<double, most_remembered> shares;
};

/// The last solution, and then its backward differences. Beyond `capacity` they are null. Differences are far
/// from parallel where the solutions themselves nearly are, so the normal equations keep their digits.
struct Differences {
  std::array<double*, most_remembered> vectors;
  Index capacity;
};

/// The upper triangle of the products among: A times each difference, and the last solution's residual. Then
/// the squared residual of the caller's x.
template <class S>
struct GuessProducts {
  static constexpr int vectors = most_remembered + 1;
  static constexpr int given = vectors * (vectors + 1) / 2;
  std::array<S, given + 1> sums;

  GS_HD static constexpr int at(int i, int j) { return j * (j + 1) / 2 + i; }
  GS_HD void merge(const GuessProducts& other) {
    GS_UNROLL
    for (int n = 0; n <= given; ++n) sums[n].merge(other.sums[n]);
  }
};

/// Finds the combination of the last solutions that leaves the smallest residual. Polynomial extrapolation is
/// one of them, so this is at least as good, whatever the step sizes, and a jump in the history does no harm.
struct FitGuess {
  static constexpr const char* name = "fit a guess to b";
  using Accumulator = GuessProducts<Sum>;
  static constexpr int residual = most_remembered;
  using Values = std::array<double, most_remembered + 2>;
  RuntimeWeights weights;
  BoxView<const double> b;
  /// It is subtracted from b, unless it is null.
  const double* b_mean;
  RegionView regions;
  Differences products;
  const double* product_of_given;
  const Verdict* verdict;
  ExtrapolationState* state;
  SolveState* solve;
  double mean = 0, scale = 1;

  GS_HD void begin() {
    mean = b_mean != nullptr ? *b_mean : 0;
    scale = state->scale;
  }
  GS_HD Values read(const Cell& cell) const {
    const double factor = weights.root_at(cell) * scale;
    const double rhs = factor != 0 ? regions.balanced(cell.index, b[cell.index] - mean) : 0;
    Values values{};
    GS_UNROLL
    for (int n = 0; n < most_remembered; ++n) {
      if (n < products.capacity) values[n] = factor * products.vectors[n][cell.index];
    }
    values[residual] = factor * rhs - values[0];
    values[residual + 1] = factor * (rhs - product_of_given[cell.index]);
    return values;
  }
  template <class S>
  GS_HD void operator()(const Cell& /*cell*/, const Values& values, GuessProducts<S>& found) const {
    GS_UNROLL
    for (int j = 0; j <= residual; ++j) {
      GS_UNROLL
      for (int i = 0; i <= j; ++i) found.sums[found.at(i, j)].add_product(values[i], values[j]);
    }
    found.sums[found.given].add_product(values[residual + 1], values[residual + 1]);
  }

  template <class S>
  GS_HD void finish(const GuessProducts<S>& found) const {
    // A guess that is hardly better may still take more iterations.
    constexpr double least_gain = 4;
    std::array<double, GuessProducts<S>::given> gram{};
    GS_UNROLL
    for (int n = 0; n < GuessProducts<S>::given; ++n) gram[n] = found.sums[n].value();
    const double left = solve_normal_equations(gram.data(), state->shares);
    const double given = found.sums[found.given].value();
    const bool is_better = verdict->usable != 0 && state->count > 0 && std::isfinite(left) &&
                           least_gain * least_gain * left < given;
    state->is_better = is_better ? 1 : 0;
    solve->given_residual_norm = is_better && std::isfinite(given) ? std::sqrt(given) / scale : 0;
  }

  /// It solves by elimination, and leaves out the vectors that depend on earlier ones. It returns a bound on
  /// the squared residual.
  GS_HD static double solve_normal_equations(double* gram, std::array<double, most_remembered>& shares) {
    const auto entry = [gram](int i, int j) -> double& { return gram[Accumulator::at(i, j)]; };
    std::array<double, most_remembered + 1> noise{};
    for (int k = 0; k <= residual; ++k) noise[k] = 1e-12 * entry(k, k);
    for (int k = 0; k < residual; ++k) {
      if (!(entry(k, k) > noise[k])) continue;
      for (int i = k + 1; i <= residual; ++i) {
        for (int j = i; j <= residual; ++j) entry(i, j) -= entry(k, i) / entry(k, k) * entry(k, j);
      }
    }
    for (int k = residual - 1; k >= 0; --k) {
      double rest = entry(k, residual);
      for (int j = k + 1; j < residual; ++j) rest -= entry(k, j) * shares[j];
      shares[k] = entry(k, k) > noise[k] ? rest / entry(k, k) : 0;
    }
    return std::fabs(entry(residual, residual)) + noise[residual];
  }
};

struct TakeGuess {
  static constexpr const char* name = "x = the guess";
  Differences differences;
  const ExtrapolationState* state;
  View<double> x;
  std::array<double, most_remembered> shares{};

  GS_HD void begin() { shares = state->shares; }
  GS_HD double read(const Cell& cell) const {
    double step = 0;
    GS_UNROLL
    for (int n = 0; n < most_remembered; ++n) {
      if (n < differences.capacity) step = std::fma(shares[n], differences.vectors[n][cell.index], step);
    }
    return differences.vectors[0][cell.index] + step;
  }
  GS_HD void operator()(const Cell& cell, double value) const { x[cell.index] = value; }
};

/// Only a success joins the history.
struct CountSolution {
  static constexpr const char* name = "count the solution";
  const SolveState* solve;
  Index capacity;
  ExtrapolationState* state;

  GS_HD void operator()() const {
    state->is_kept = is_success(solve->status) ? 1 : 0;
    if (state->is_kept == 0) return;
    state->count = std::min(state->count + 1, capacity);
    state->scale = 1 / power_of_two_near(solve->rhs_norm);
  }
};

struct RememberSolution {
  static constexpr const char* name = "remember x";
  Differences differences;
  const ExtrapolationState* state;
  View<const double> x;
  Index count = 0;

  using Values = std::array<double, most_remembered>;
  GS_HD void begin() { count = state->count; }
  GS_HD Values read(const Cell& cell) const {
    Values next{x[cell.index]};
    GS_UNROLL
    for (int n = 1; n < most_remembered; ++n) {
      if (n < count) next[n] = next[n - 1] - differences.vectors[n - 1][cell.index];
    }
    return next;
  }
  GS_HD void operator()(const Cell& cell, const Values& next) const {
    GS_UNROLL
    for (int n = 0; n < most_remembered; ++n) {
      if (n < count) differences.vectors[n][cell.index] = next[n];
    }
  }
};

}  // namespace graphsolve
