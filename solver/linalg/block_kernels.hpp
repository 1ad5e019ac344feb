#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/block_view.hpp"

// The kernels behind block_algebra.hpp.
namespace graphsolve {

struct LabelNodes {
  static constexpr const char* name = "label each row with its node";
  Index block;
  Index* labels;

  GS_HD void operator()(const Cell& row) const { labels[row.index] = row.index / block; }
};

struct ExpandBlocks {
  static constexpr const char* name = "list the blocks' entries";
  int lanes;
  BlockPatternView blocks;
  Index* offsets;
  Index* columns;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const Index node = blocks.by_height.quotient(row);
    const Index begin = blocks.begin(node, row - node * blocks.height);
    const Index length = blocks.length(node);
    group.run([&](int lane) {
      for (Index n = lane; n < length; n += lanes) columns[begin + n] = blocks.column(node, n);
    });
    if (!group.leads()) return;
    offsets[row + 1] = begin + length;
    if (row == 0) offsets[0] = 0;
  }
};

/// The matrix and the blocks must have equally many entries.
struct CountStrayEntries : StoresTotal<Tally> {
  static constexpr const char* name = "compare with the blocks";
  int lanes;
  BlockPatternView blocks;
  PatternView a;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group, Tally& strays) const {
    const Index node = blocks.by_height.quotient(row);
    const Index length = blocks.length(node);
    const bool fits = a.end(row) - a.begin(row) == length;
    const Index found = group.sum([&](int lane) {
      Index count = fits ? 0 : 1;
      for (Index n = lane; fits && n < length; n += lanes)
        count += a.columns[a.begin(row) + n] != blocks.column(node, n) ? 1 : 0;
      return count;
    });
    if (group.leads()) strays.add(found);
  }
};

/// A row of C = A·B in FP64, where B and C have blocks of one width. A lane takes whole blocks of C, so each
/// sum follows the order of A's row.
template <class Left, class Right>
struct MultiplyByBlocks {
  static constexpr const char* name = "product's blocks";
  static constexpr Index together = 6;
  int lanes;
  CsrView<Left> a;
  BlockPatternView b;
  const Right* b_values;
  BlockPatternView c;
  double* values;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const Index node = c.by_height.quotient(row);
    const Index first = c.nodes.begin(node);
    double* const results = values + c.begin(node, row - node * c.height);
    group.run([&](int lane) {
      for (Index block = lane; block < c.nodes.end(node) - first; block += lanes) {
        for (Index part = 0; part < c.width; part += together)
          multiply(row, c.nodes.columns[first + block], part, results + Count{block} * c.width);
      }
    });
  }

  GS_HD void multiply(Index row, Index column_node, Index part, double* block) const {
    const Index count = std::min(c.width - part, Index{together});
    std::array<double, together> sums{};
    Index node = nowhere;
    Index start = nowhere;
    Index length = 0;
    const Index end = a.end(row);
    for (Index n = a.begin(row); n < end; ++n) {
      const Index column = a.columns[n];
      if (const Index next = b.by_height.quotient(column); next != node) {
        node = next;
        const Index found = b.nodes.find(node, column_node);
        start = found != nowhere ? b.begin(node, 0) + (found - b.nodes.begin(node)) * b.width + part : nowhere;
        length = b.length(node);
      }
      if (start == nowhere) continue;
      const double factor = a.values[n];
      const Right* entries = b_values + start + Count{column - node * b.height} * length;
      GS_UNROLL
      for (Index m = 0; m < together; ++m) {
        if (m < count) sums[m] = std::fma(factor, static_cast<double>(entries[m]), sums[m]);
      }
    }
    GS_UNROLL
    for (Index m = 0; m < together; ++m) {
      if (m < count) block[part + m] = sums[m];
    }
  }
};

}  // namespace graphsolve
