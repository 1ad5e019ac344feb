#pragma once

#include "graphs/core/divisor.hpp"
#include "solver/linalg/csr_view.hpp"

// A matrix of full blocks keeps its values in the order of its compressed rows. So every kernel for those reads
// it too, while the ones that know its blocks read one index for each.
namespace graphsolve {

struct BlockPatternView {
  /// It has an entry for each block, in sorted rows.
  PatternView nodes{};
  Index height = 1;
  Index width = 1;
  Divisor by_height = Divisor::of(height);
  Divisor by_width = Divisor::of(width);

  /// How many entries each row of a node has.
  GS_HD Index length(Index node) const { return (nodes.offsets[node + 1] - nodes.offsets[node]) * width; }
  GS_HD Index begin(Index node, Index part) const {
    return nodes.offsets[node] * height * width + part * length(node);
  }
  GS_HD Index column(Index node, Index place_in_row) const {
    const Index block = by_width.quotient(place_in_row);
    return (nodes.columns[nodes.offsets[node] + block] - block) * width + place_in_row;
  }
};

}  // namespace graphsolve
