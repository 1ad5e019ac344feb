#pragma once

#include <optional>

#include "graphs/core/buffer.hpp"
#include "solver/linalg/csr.hpp"
#include "solver/linalg/product_kernels.hpp"

// Transposes and products of sparse matrices in an executor's memory. Patterns are found once and values as
// often as needed. Every executor gives the same bits.
namespace graphsolve {

/// It throws InputError if 32-bit indices cannot count so many entries.
void require_countable(Count nonzeros);

/// The lanes of a kernel of set-up whose result does not depend on their number. A matrix with few rows gets
/// many.
inline int lanes_for_set_up(const Executor& executor, const PatternView& a) {
  return executor.is_gpu() ? std::max(a.lanes_for(12), lanes_each(a.rows, 1 << 19)) : 1;
}

/// Turns the counts in all but the last place into offsets, and returns their total. If that is above `most`,
/// they stay counts.
Count counts_to_offsets(Executor& executor, View<Index> counts, Count most = max_kernel_cells);

/// Runs `list(offsets, columns)` twice: with null columns it counts each row's entries into the offsets, and
/// then it lists them. There is no pattern if it would have more than `most` entries.
using ListEntries = std::function<void(Index* offsets, Index* columns)>;
std::optional<DeviceCsr> try_make_pattern(Executor& executor, Index rows, Index width, Count most,
                                          const ListEntries& list);
/// It throws InputError if there are more entries than 32-bit indices can count.
DeviceCsr make_pattern(Executor& executor, Index rows, Index width, const ListEntries& list);

/// Row i has the one column labels[i], or none if that is `nowhere`.
DeviceCsr pattern_of_labels(Executor& executor, View<const Index> labels, Index width);

/// The order within a row is arbitrary until `sort_rows`.
DeviceCsr transposed_pattern(Executor& executor, const PatternView& a);
void sort_rows(Executor& executor, DeviceCsr& pattern);

/// The lengths of a left factor's rows decide only how quickly a product is found.
enum class RowLengths { even, uneven };

/// The product's rows are sorted.
DeviceCsr product_pattern(Executor& executor, const PatternView& a, const PatternView& b);
std::optional<DeviceCsr> try_product_pattern(Executor& executor, const PatternView& a, const PatternView& b,
                                             Count most, RowLengths lengths = RowLengths::even);

template <class Left, class Right>
void record_product(Recorder& rec, const CsrView<Left>& a, const CsrView<Right>& b, const PatternView& product,
                    double* values) {
  using Kernel = MultiplyRows<Left, Right>;
  const int lanes = std::max(b.lanes_for(1.25, 2), product.lanes_for(Kernel::sums_per_lane / 2.0));
  rec.run(a.rows, Kernel{lanes, a, b, product, values});
}

/// A's rows must be sorted.
template <class T>
void record_transpose(Recorder& rec, const CsrView<T>& a, const PatternView& transposed, T* values) {
  rec.run(transposed.rows, TransposeRows<T>{transposed.lanes_for(2), a, transposed, values});
}

}  // namespace graphsolve
