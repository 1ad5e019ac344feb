#pragma once

#include <optional>

#include "graphs/core/buffer.hpp"
#include "solver/linalg/product_kernels.hpp"

// Transposes and products of sparse matrices in an executor's memory. Patterns are found once and values as
// often as needed. Every executor gives the same bits.
namespace graphsolve {

struct Pattern {
  Buffer<Index> offsets, columns;
  Index width = 0;

  PatternView view() const {
    return {offsets.data(), columns.data(), static_cast<Index>(std::max<Count>(offsets.size() - 1, 0)), width,
            static_cast<Index>(columns.size())};
  }
  template <class T>
  CsrView<T> with(const Buffer<T>& values) const {
    return {view(), values.data()};
  }
};

/// Turns the counts in all but the last place into offsets, and returns their total. If that is above `most`,
/// they stay counts.
Count counts_to_offsets(Executor& executor, View<Index> counts, Count most = max_kernel_cells);

/// Runs `list(offsets, columns)` twice: with null columns it counts each row's entries into the offsets, and
/// then it lists them. Empty if there would be more than `most`.
using ListEntries = std::function<void(Index* offsets, Index* columns)>;
std::optional<Pattern> try_make_pattern(Executor& executor, Index rows, Index width, Count most,
                                        const ListEntries& list);
/// Throws InputError if there are more entries than 32-bit indices can count.
Pattern make_pattern(Executor& executor, Index rows, Index width, const ListEntries& list);

/// Row i has the one column labels[i], or none if that is `nowhere`.
Pattern pattern_of_labels(Executor& executor, View<const Index> labels, Index width);

/// The order within a row is arbitrary until `sort_rows`.
Pattern transposed_pattern(Executor& executor, const PatternView& a);
void sort_rows(Executor& executor, Pattern& pattern);

/// With sorted rows.
Pattern product_pattern(Executor& executor, const PatternView& a, const PatternView& b);
std::optional<Pattern> try_product_pattern(Executor& executor, const PatternView& a, const PatternView& b,
                                           Count most);

template <class Left, class Right>
void product_values(Executor& executor, const CsrView<Left>& a, const CsrView<Right>& b,
                    const PatternView& product, double* values) {
  using Kernel = MultiplyRows<Left, Right>;
  const int lanes = std::max(b.lanes_for(1.25, 2), product.lanes_for(Kernel::sums_per_lane / 2.0));
  run_now(executor, a.rows, Kernel{lanes, a, b, product, values});
}

/// A's rows must be sorted.
template <class T>
void transpose_values(Executor& executor, const CsrView<T>& a, const PatternView& transposed, T* values) {
  run_now(executor, transposed.rows, TransposeRows<T>{transposed.lanes_for(2), a, transposed, values});
}

}  // namespace graphsolve
