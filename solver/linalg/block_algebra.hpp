#pragma once

#include "solver/linalg/block_kernels.hpp"
#include "solver/linalg/sparse_algebra.hpp"

// Matrices whose unknowns come several to a node. Patterns are found between nodes, which is far less work.
namespace graphsolve {

struct BlockPattern {
  DeviceCsr nodes{};
  Index height = 1;
  Index width = 1;

  BlockPatternView view() const { return {nodes.view(), height, width}; }
  Count nonzeros() const { return nodes.nonzeros() * height * width; }
  /// The borrowed pattern must not outlive this one.
  BlockPattern borrowed(Executor& executor) const {
    const auto borrow = [&](const Buffer<Index>& array) {
      return Buffer<Index>::borrow(executor, array.data(), array.size());
    };
    return {{nodes.rows, nodes.column_count, borrow(nodes.offsets), borrow(nodes.columns)}, height, width};
  }
};

/// The square blocks in which a matrix has entries, without its dense rows.
BlockPattern blocks_of(Executor& executor, const PatternView& a, Index block);
/// Whether the matrix stores every entry of these blocks, in their order.
bool is_made_of(Executor& executor, const PatternView& a, const BlockPattern& blocks);
/// It throws InputError if there are more entries than 32-bit indices can count.
DeviceCsr expanded(Executor& executor, const BlockPattern& blocks);

template <class Left, class Right>
void record_product(Recorder& rec, const CsrView<Left>& a, const BlockPattern& b, const Right* b_values,
                    const BlockPattern& product, double* values) {
  rec.run(a.rows, MultiplyByBlocks<Left, Right>{product.nodes.view().lanes_for(1), a, b.view(), b_values,
                                                product.view(), values});
}

}  // namespace graphsolve
