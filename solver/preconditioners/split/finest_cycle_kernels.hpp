#pragma once

#include "solver/preconditioners/multigrid/level_kernels.hpp"
#include "solver/preconditioners/split/graphs.hpp"

// The finest level's part of the cycle, besides the sweeps that it shares with geometric multigrid.
namespace graphsolve {

/// Leads between the finest level and one vector of the next.
template <class T>
struct BlockTransfer {
  Blocks blocks;
  const NodeCounts* counts;
  T* coarse;
  Index nodes = 0;

  GS_HD void begin() { nodes = counts->nodes; }
  /// The coarse value that corrects cell n of a block.
  GS_HD T correction(const BlockNodes& block, int n) const {
    const Index parent = block.parent_of(n, nodes);
    return parent != nowhere ? coarse[parent] : 0;
  }
};

template <class Op>
struct CellResiduals : LevelKernel<Op> {
  using T = typename Op::T;
  static constexpr const char* name = "residual";
  const T* b;
  const T* x;
  T* result;

  GS_HD T read(const Cell& cell) const { return b[cell.index] - this->op.stencil.product(cell, ValueAt<T>{x}); }
  GS_HD void operator()(const Cell& cell, T value) const { result[cell.index] = value; }
};

/// Runs over the blocks.
template <class T>
struct RestrictBlocks : BlockTransfer<T> {
  static constexpr const char* name = "restrict";
  static constexpr int dimensions = 3;
  const T* residuals;

  GS_HD void operator()(const Cell& block) const {
    const BlockNodes own = this->blocks.nodes_of(block.index);
    std::array<T, block_cells> values;
    GS_UNROLL
    for (int n = 0; n < block_cells; ++n)
      values[n] = own.parts.of(n) != BlockParts::none ? residuals[this->blocks.cell_of(block, n).index] : 0;
    own.restrict_to(this->coarse, this->nodes, values);
  }
};

/// Runs over the blocks.
template <class T>
struct CorrectBlocks : BlockTransfer<T> {
  static constexpr const char* name = "prolong";
  static constexpr int dimensions = 3;
  const T* x;
  T* result;

  GS_HD void operator()(const Cell& block) const {
    const BlockNodes own = this->blocks.nodes_of(block.index);
    GS_UNROLL
    for (int n = 0; n < block_cells; ++n) {
      const Cell cell = this->blocks.cell_of(block, n);
      if (this->blocks.is_inside(cell)) result[cell.index] = x[cell.index] + this->correction(own, n);
    }
  }
};

template <class T>
struct MeasureCycle : CycleOutcome<T> {
  static constexpr const char* name = "r·z";
  static constexpr int batch = 4;
  using Accumulator = CycleProducts<Sum>;
  const T* b;
  const T* z;

  struct Values {
    T b, last_b, z;
  };

  GS_HD Values read(const Cell& cell) const { return {b[cell.index], this->last_b[cell.index], z[cell.index]}; }
  GS_HD void operator()(const Cell& cell, const Values& values, auto& products) const {
    this->last_b[cell.index] = values.b;
    products.now.add_product(values.b, values.z);
    products.last.add_product(values.last_b, values.z);
  }
  GS_HD void finish(const auto& products) const { this->report(products); }
};

}  // namespace graphsolve
