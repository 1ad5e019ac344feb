#pragma once

#include "solver/preconditioners/amg/cycle_kernels.hpp"
#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/multigrid/v_cycle.hpp"

namespace graphsolve {

class Route;

template <class T>
struct CycleMatrix : CsrView<T> {
  int lanes = 1;
  /// These point to the host. `halo` is set if the vectors that the matrix multiplies have ghosts.
  const Route* halo = nullptr;
  const BlockPatternView* blocks = nullptr;
  const DiagonalPattern* diagonals = nullptr;
};

template <class T, class V = T>
struct AlgebraicLevel {
  /// P leads from the next level to this one, and R back.
  CycleMatrix<T> a, p, r;
  /// So many sweeps run on each side of the coarse correction.
  int sweeps;
  std::array<T, most_sweeps> weights;
  T boost;
  /// Only a coarsest level that is solved exactly has an inverse.
  const double* inverse;
  V* b;
  V* y;
  V* temporary;

  /// Sweeps go back and forth between two vectors. The one to start in, if so many must end in y.
  GS_HD V* start_for(int steps) const { return steps % 2 == 0 ? y : temporary; }
};

/// The steps of `v_cycle` on algebraic levels. `Launcher` is a Recorder or a team. `Self` adds
/// `run(matrix, terms)`, and `finish_level` for a level's last step.
template <class Self, class T, class V, class Launcher>
struct AlgebraicSteps {
  using Level = AlgebraicLevel<T, V>;
  using Terms = StepTerms<T, V>;
  Launcher& launcher;
  const Level* levels;
  int level_count;

  GS_HD int count() const { return level_count; }

  GS_HD void smooth_down(int l) const {
    const Level& level = levels[l];
    start_sweeps(level, level.start_for(level.sweeps));
    for (int n = 2; n < level.sweeps; ++n) self().run(level.a, sweep(level, n, level.sweeps - n));
  }

  GS_HD void restrict_residual(int l) const {
    const Level& level = levels[l];
    self().run(level.a, {-1, level.y, nullptr, 1, level.b, level.temporary});
    self().run(level.r, {1, level.temporary, nullptr, 0, nullptr, levels[l + 1].b});
  }

  GS_HD void smooth_up(int l) const {
    const Level& level = levels[l];
    self().run(level.p, {level.boost, levels[l + 1].y, level.y, 0, nullptr, level.start_for(level.sweeps)});
    for (int n = level.sweeps - 1; n > 0; --n) self().run(level.a, sweep(level, n, n + 1));
    last_sweep(l);
  }

  /// Where coarsening has stalled, sweeps are all there is.
  GS_HD void solve_last_level() const {
    const int l = count() - 1;
    const Level& level = levels[l];
    V* rough = l == 0 && Self::holds_finest ? level.temporary : level.y;
    if (level.inverse != nullptr) {
      launcher.run(level.a.rows,
                   ApplyInverse<T, V>{level.a.lanes, level.a.rows, level.inverse, level.b, rough});
      if (rough == level.y) return;
    } else {
      start_sweeps(level, level.temporary);
    }
    last_sweep(l);
  }

  GS_HD void last_sweep(int l) const { self().finish_level(l, sweep(levels[l], 0, 1)); }

  /// The first sweep from zero is only a factor, so two take one step.
  GS_HD void start_sweeps(const Level& level, V* out) const {
    const T first = level.weights[0];
    const T second = level.weights[1];
    self().run(level.a, {-first * second, level.b, nullptr, first + second, level.b, out});
  }

  /// The sweep with weight n. So many are `left`, counting this one.
  GS_HD static Terms sweep(const Level& level, int n, int left) {
    const V* from = level.start_for(left);
    return {-level.weights[n], from, from, level.weights[n], level.b, level.start_for(left - 1)};
  }

  GS_HD const Self& self() const { return static_cast<const Self&>(*this); }
};

/// The rest of the cycle below some level, in one thread block.
template <class T, class V = T>
struct SmallLevels {
  static constexpr const char* name = "small levels";
  static constexpr int most_levels = 4;
  static constexpr std::size_t scratch_bytes = sizeof(double);

  int level_count;
  std::array<AlgebraicLevel<T, V>, most_levels> levels;

  template <class Team>
  struct Steps : AlgebraicSteps<Steps<Team>, T, V, const Team> {
    static constexpr bool holds_finest = false;

    GS_HD void run(const CycleMatrix<T>& matrix, const StepTerms<T, V>& terms) const {
      this->launcher.run(matrix.rows, SparseStep<T, V>{terms, matrix.lanes, matrix});
    }
    GS_HD void solve_coarsest() const { this->solve_last_level(); }
    GS_HD void finish_level(int l, const StepTerms<T, V>& terms) const { run(this->levels[l].a, terms); }
  };

  template <class Team>
  GS_HD void operator()(const Team& team) const {
    v_cycle(Steps<Team>{{team, levels.data(), level_count}});
  }
};

}  // namespace graphsolve
