#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/amr/composite_rows.hpp"
#include "solver/krylov/apply_kernels.hpp"

// The kernels of a V-cycle over a forest. Each level smooths only its own blocks, so a cycle costs in
// proportion to the cells, whatever the depth. Every slot belongs to one level, so one vector holds all levels.
namespace graphsolve {

/// One level's equations. Coarser leaves beside it hold its boundary values.
struct BlockLevelKernel {
  CompositeRows rows;
  LevelBlocks level;

  /// A negative reaction is left out, to keep the cycle definite.
  GS_HD double reaction_at(Index cell) const { return std::max(rows.reaction_at(cell), 0.0); }

  template <class U>
  GS_HD double product(Index cell, const U& u) const {
    return std::fma(reaction_at(cell), u(cell, Depth::same), rows.outflow<false>(cell, u));
  }

  /// No eigenvalue of D⁻¹A exceeds 2 for this D, at walls and where levels meet too.
  GS_HD double smoother_diagonal(Index cell) const {
    const Index depth = rows.mesh.block_of(cell).level;
    double sum = reaction_at(cell);
    rows.mesh.for_each_side(
        [&](Side side) { sum += rows.diffusion_at(cell, side) * rows.inverse_square(side.axis, depth); });
    return sum;
  }
};

/// A level's right-hand side, once the level below has been smoothed.
struct LevelResidual : BlockLevelKernel {
  const double* r;
  double* b;
  const double* x;

  GS_HD double at(Index cell) const {
    if (rows.mesh.block_of(cell).is_covered()) {
      const auto smoothed = [&](Index next, Depth depth) { return depth == Depth::same ? x[next] : 0; };
      return rows.mesh.mean_of_children(cell, [&](Index child) { return b[child] - product(child, smoothed); });
    }
    // A leaf takes the flux that its finer neighbours now send it.
    double sum = r[cell];
    rows.for_each_coupling<true>(cell, [&](double coupling, Index next, Depth depth) {
      if (depth == Depth::finer) sum = std::fma(coupling, x[next], sum);
    });
    return sum;
  }
};

struct RestrictAndSweep : LevelResidual {
  static constexpr const char* name = "restrict, sweep from zero";
  double weight;
  double* swept;

  GS_HD void operator()(const Cell& position) const {
    const Index cell = level.cell(position);
    const double rhs = b[cell] = at(cell);
    swept[cell] = weight * rhs / smoother_diagonal(cell);
  }
};

struct RestrictToRoot : LevelResidual {
  static constexpr const char* name = "restrict to the root grid";
  View<double> on_grid;

  GS_HD void operator()(const Cell& cell) const { on_grid[rows.mesh.root_index(cell.index)] = at(cell.index); }
};

struct ScatterRoot {
  static constexpr const char* name = "from the root grid";
  BlockMesh mesh;
  ScaledVector on_grid;
  double* x;

  GS_HD void begin() { on_grid.begin(); }
  GS_HD void operator()(const Cell& cell) const { x[cell.index] = on_grid[mesh.root_index(cell.index)]; }
};

/// One Jacobi sweep. With `Correct`, each cell first adds its parent's value.
template <bool Correct>
struct SweepLevel : BlockLevelKernel {
  static constexpr const char* name = Correct ? "correct, sweep" : "sweep";
  double weight;
  const double* b;
  const double* from;
  /// The level above; null on the way down, when it is still zero.
  const double* coarse;
  double* to;

  GS_HD void operator()(const Cell& position) const {
    const auto u = [&](Index next, Depth depth) {
      if (depth == Depth::coarser) return coarse != nullptr ? coarse[next] : 0;
      return Correct ? from[next] + coarse[rows.mesh.parent_cell(next)] : from[next];
    };
    const Index cell = level.cell(position);
    to[cell] = u(cell, Depth::same) + weight * (b[cell] - product(cell, u)) / smoother_diagonal(cell);
  }
};

struct KeepLeavesAndDot {
  static constexpr const char* name = "z on the leaves, r·z";
  using Accumulator = Sum;
  BlockWeights weights;
  View<const double> r;
  View<double> z;
  double* rho;

  GS_HD void operator()(const Cell& cell, auto& sum) const {
    const double weight = weights.at(cell);
    if (weight == 0) {
      z[cell.index] = 0;
    } else {
      sum.add_product(weight * r[cell.index], z[cell.index]);
    }
  }
  GS_HD void finish(const auto& sum) const { *rho = sum.value(); }
};

}  // namespace graphsolve
