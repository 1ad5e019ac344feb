#pragma once

#include "graphs/core/atomics.hpp"
#include "solver/linalg/block_view.hpp"

// Aggregates follow a matrix's negative entries. These kernels make such a *guide* for a matrix whose own
// entries would mislead.
namespace graphsolve {

/// An entry between two nodes is minus the largest of their block, with the matrix scaled to a unit diagonal.
/// The guide's own diagonal counts as 1, or as 0 for a node whose rows were all set aside.
struct WeighBlocks {
  static constexpr const char* name = "weigh blocks";
  int lanes;
  CsrView<double> a;
  const double* inverse_roots;
  BlockPatternView blocks;
  double* guide;
  double* guide_roots;

  template <class Group>
  GS_HD void operator()(Index node, const Group& group) const {
    for_each_entry(blocks.nodes, node, group, [&](Index n) { guide[n] = 0; });
    bool takes_part = false;
    for (Index row = node * blocks.height; row < (node + 1) * blocks.height; ++row) {
      takes_part = takes_part || inverse_roots[row] != 0;
      for_each_entry(a, row, group, [&](Index n) {
        const Index column = a.columns[n];
        raise_shared(guide[blocks.nodes.find(node, blocks.by_width.quotient(column))],
                     std::fabs(a.values[n] * inverse_roots[row] * inverse_roots[column]));
      });
    }
    for_each_entry(blocks.nodes, node, group, [&](Index n) { guide[n] = -load_shared(guide[n]); });
    if (group.leads()) guide_roots[node] = takes_part ? 1 : 0;
  }
};

/// Takes the weights from the mode, or without one such that they give a unit diagonal. `inverse_roots` become
/// the guide's.
struct WeighRows {
  static constexpr const char* name = "weigh rows";
  const double* mode;
  double* inverse_roots;
  double* weights;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    const double weight = weights[row] = mode != nullptr ? mode[row] : std::fabs(inverse_roots[row]);
    inverse_roots[row] = weight != 0 ? inverse_roots[row] / std::fabs(weight) : 0;
    if (mode == nullptr) inverse_roots[row] = std::fabs(inverse_roots[row]);
  }
};

struct WeighEntries {
  static constexpr const char* name = "weigh entries";
  CsrView<double> a;
  const double* weights;
  bool ignores_signs;
  double* guide;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    for (Index n = a.begin(row); n < a.end(row); ++n) {
      const double value = weights[row] * a.values[n] * weights[a.columns[n]];
      guide[n] = ignores_signs ? -std::fabs(value) : value;
    }
  }
};

}  // namespace graphsolve
