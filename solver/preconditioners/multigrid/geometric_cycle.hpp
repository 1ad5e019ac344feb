#pragma once

#include "solver/preconditioners/multigrid/level_kernels.hpp"
#include "solver/preconditioners/multigrid/v_cycle.hpp"

namespace graphsolve {

/// The steps of `v_cycle` on geometric levels. `Launcher` is a Recorder or a team; `Self` adds the coarsest
/// solve and says where vectors live.
template <class Self, class Op, class Launcher>
struct GeometricSteps {
  using T = typename Op::T;
  Launcher& launcher;
  const Level<Op>* levels;
  int level_count;

  GS_HD int count() const { return level_count; }

  GS_HD void smooth_down(int l) const {
    const LevelVectors<T> v = vectors(l);
    launcher.run(levels[l].extent(), SmoothFromZero<Op>{{levels[l].op}, v.b, v.x});
  }

  GS_HD void restrict_residual(int l) const {
    const Level<Op>& level = levels[l];
    const LevelVectors<T> v = vectors(l);
    launcher.run(
        level.parentage.coarse.extent(),
        RestrictResidual<Op>{{level.op}, level.parentage, level.child_weights, v.b, v.x, parents(l).b});
  }

  GS_HD void smooth_up(int l) const {
    const Level<Op>& level = levels[l];
    const LevelVectors<T> v = vectors(l);
    launcher.run(level.extent(),
                 CorrectAndSweep<Op>{{level.op}, level.parentage, v.b, v.x, parents(l).x, v.temporary});
    static_cast<const Self&>(*this).last_sweep(l, Sweep<Op>{{level.op}, v.b, v.temporary, v.x});
  }

  GS_HD LevelVectors<T> vectors(int l) const { return static_cast<const Self&>(*this).vectors_of(l); }
  /// Level l restricts to these vectors, and is corrected from them.
  GS_HD LevelVectors<T> parents(int l) const { return static_cast<const Self&>(*this).parents_of(l); }
};

/// The rest of the cycle below some level, in one thread block with its vectors in shared memory. A launch for
/// each of these small steps would cost ten times their work. A GPU runs tuned/coarse_cycle.cu in its place.
template <class Op>
struct CoarseCycle {
  using T = typename Op::T;
  static constexpr const char* name = "coarse levels";
  /// The top level may have so many cells, and so may all the others together.
  static constexpr Count max_cells = 1024;
  static constexpr int max_levels = 11;
  static constexpr std::size_t scratch_bytes = 2 * max_cells * 3 * sizeof(T);

  const T* b;
  T* x;
  int level_count;
  std::array<Level<Op>, max_levels> levels;

  struct Copy {
    const T* from;
    T* to;

    GS_HD void operator()(const Cell& cell) const { to[cell.index] = from[cell.index]; }
  };

  struct SolveOneCell {
    Op op;
    LevelVectors<T> v;
    GS_HD void begin() { op.begin(); }

    GS_HD void operator()(const Cell& cell) const { *v.x = op.step(cell, op.weights[0]) * *v.b; }
  };

  template <class Team>
  struct Steps : GeometricSteps<Steps<Team>, Op, const Team> {
    GS_HD LevelVectors<T> vectors_of(int l) const {
      return this->levels[l].vectors_in(static_cast<T*>(this->launcher.scratch));
    }
    GS_HD LevelVectors<T> parents_of(int l) const { return vectors_of(l + 1); }
    GS_HD void last_sweep(int l, const Sweep<Op>& sweep) const {
      this->launcher.run(this->levels[l].extent(), sweep);
    }
    GS_HD void solve_coarsest() const {
      const int l = this->count() - 1;
      this->launcher.run(1, SolveOneCell{this->levels[l].op, vectors_of(l)});
    }
  };

  template <class Team>
  GS_HD void operator()(const Team& team) const {
    const Steps<Team> steps{{team, levels.data(), level_count}};
    team.run(levels[0].extent().cells(), Copy{b, steps.vectors_of(0).b});
    v_cycle(steps);
    team.run(levels[0].extent().cells(), Copy{steps.vectors_of(0).x, x});
  }
};

}  // namespace graphsolve
