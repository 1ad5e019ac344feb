#include "solver/linalg/block_algebra.hpp"

namespace graphsolve {

BlockPattern blocks_of(Executor& executor, const PatternView& a, Index block) {
  const Buffer<Index> labels(executor, a.rows);
  run_now(executor, a.rows, LabelNodes{block, labels.data()});
  const DeviceCsr nodes = pattern_of_labels(executor, labels.view(), a.rows / block);
  return {product_pattern(executor, transposed_pattern(executor, nodes.view()).view(),
                          product_pattern(executor, a, nodes.view()).view()),
          block, block};
}

bool is_made_of(Executor& executor, const PatternView& a, const BlockPattern& blocks) {
  if (a.nonzeros != blocks.nonzeros()) return false;
  return HostReduction<Tally>(executor)(a.rows, CountStrayEntries{{}, a.lanes_for(4), blocks.view(), a})
             .value() == 0;
}

DeviceCsr expanded(Executor& executor, const BlockPattern& blocks) {
  require_countable(blocks.nonzeros());
  const Count rows = blocks.nodes.rows * blocks.height;
  DeviceCsr pattern{rows, blocks.nodes.column_count * blocks.width, Buffer<Index>(executor, rows + 1),
                    Buffer<Index>(executor, blocks.nonzeros())};
  run_now(
      executor, rows,
      ExpandBlocks{pattern.view().lanes_for(2), blocks.view(), pattern.offsets.data(), pattern.columns.data()});
  return pattern;
}

}  // namespace graphsolve
