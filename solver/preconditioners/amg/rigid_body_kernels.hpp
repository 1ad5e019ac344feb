#pragma once

#include "solver/linalg/block_view.hpp"

// A field of positions has x of every node, then y, and in 3D then z.
namespace graphsolve {

/// The sum of each block's diagonal. For an isotropic material that is a Laplacian on the same mesh.
struct TraceBlocks {
  static constexpr const char* name = "trace of each block";
  int lanes;
  CsrView<double> a;
  BlockPatternView blocks;
  double* traces;

  template <class Group>
  GS_HD void operator()(Index node, const Group& group) const {
    for_each_entry(blocks.nodes, node, group, [&](Index n) {
      const Index other = blocks.nodes.columns[n];
      double sum = 0;
      for (Index part = 0; part < blocks.height; ++part)
        sum += a.at(node * blocks.height + part, other * blocks.height + part);
      traces[n] = sum;
    });
  }
};

/// y = (L − share·B)·x, where L is the traces' matrix on each component, and B is A, perhaps with every block
/// transposed.
struct ApplyToPositions {
  static constexpr const char* name = "apply to positions";
  int lanes;
  CsrView<double> a;
  CsrView<double> traces;
  Index block;
  Divisor by_block;
  double share;
  bool transposes;
  const double* x;
  double* y;

  struct Sums {
    std::array<double, 3> of{};

    GS_HD void add(Index component, double value) {
      GS_UNROLL
      for (Index n = 0; n < 3; ++n) of[n] += n == component ? value : 0;
    }
    GS_HD void merge(const Sums& other) {
      GS_UNROLL
      for (Index n = 0; n < 3; ++n) of[n] += other.of[n];
    }
  };

  template <class Group>
  GS_HD void operator()(Index node, const Group& group) const {
    const Sums sums = group.merge([&](int lane) { return multiply(node, lane); });
    if (!group.leads()) return;
    GS_UNROLL
    for (Index n = 0; n < 3; ++n) {
      if (n < block) y[n * traces.rows + node] = sums.of[n];
    }
  }

  GS_HD Sums multiply(Index node, int lane) const {
    Sums sums;
    for (Index part = 0; part < block; ++part) {
      const double* component = x + Count{part} * traces.rows;
      sums.add(part, sparse_dot(traces.values, traces.begin(node) + lane, traces.end(node), lanes,
                                [&](Index n) { return component[traces.columns[n]]; }));
      const Index end = a.end(node * block + part);
      for (Index n = a.begin(node * block + part) + lane; n < end; n += lanes) {
        const Index other = by_block.quotient(a.columns[n]);
        const Index other_part = a.columns[n] - other * block;
        const double operand = x[(transposes ? part : other_part) * traces.rows + other];
        sums.add(transposes ? other_part : part, -share * a.values[n] * operand);
      }
    }
    return sums;
  }
};

/// The translations and then the rotations, one vector after another.
struct FillRigidBodyModes {
  static constexpr const char* name = "fill rigid-body modes";
  Index block;
  Index nodes;
  const double* positions;
  double* modes;

  GS_HD void operator()(const Cell& cell) const {
    const Index node = cell.index / block;
    const Index part = cell.index - node * block;
    const Count rows = Count{nodes} * block;
    for (Index axis = 0; axis < block; ++axis) modes[axis * rows + cell.index] = axis == part ? 1 : 0;
    // Each rotation turns one axis towards the next.
    for (Index from = 0; from < block * (block - 1) / 2; ++from) {
      const Index to = (from + 1) % block;
      const double along = part == to ? positions[from * nodes + node] : 0;
      modes[(block + from) * rows + cell.index] = part == from ? -positions[to * nodes + node] : along;
    }
  }
};

}  // namespace graphsolve
