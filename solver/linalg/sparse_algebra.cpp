#include "solver/linalg/sparse_algebra.hpp"

#include <fmt/format.h>

#include "solver/linalg/pattern_kernels.hpp"
#include "solver/linalg/prefix_sum.hpp"

namespace graphsolve {
namespace {

[[noreturn]] void refuse_size() {
  throw InputError(
      fmt::format("a matrix of over {} entries would be needed, which cannot be stored", max_kernel_cells));
}

ListEntries list_product(Executor& executor, const PatternView& a, const PatternView& b, RowLengths lengths) {
  // Clearing and reading the bits must be little beside a row's own work.
  const double terms_per_row = 1.0 * a.nonzeros / std::max(a.rows, 1) * b.nonzeros / std::max(b.rows, 1);
  if (b.width <= 2 * MarkProductColumns::window &&
      (lengths == RowLengths::uneven || terms_per_row >= 40 + b.width / 128.0)) {
    return [&executor, a, b](Index* offsets, Index* columns) {
      run_now(executor, a.rows, MarkProductColumns{a, b, b.lanes_for(3), offsets, columns});
    };
  }
  const int lanes = std::max(a.lanes_for(2, 4), b.lanes_for(2));
  return [&executor, lanes, a, b](Index* offsets, Index* columns) {
    run_now(executor, a.rows, FindProductColumns{lanes, a, b, offsets, columns});
  };
}

}  // namespace

void require_countable(Count nonzeros) {
  if (nonzeros > max_kernel_cells) refuse_size();
}

Count counts_to_offsets(Executor& executor, View<Index> counts, Count most) {
  const PrefixSum sum(executor, counts.size);
  run_now(executor, [&](Recorder& rec) { sum.record_total(rec, counts); });
  const Count total = sum.total();
  if (total <= most) run_now(executor, [&](Recorder& rec) { sum.record_offsets(rec, counts); });
  return total;
}

std::optional<DeviceCsr> try_make_pattern(Executor& executor, Index rows, Index width, Count most,
                                          const ListEntries& list) {
  most = std::min(most, max_kernel_cells);
  DeviceCsr pattern{rows, width, Buffer<Index>(executor, Count{rows} + 1)};
  list(pattern.offsets.data(), nullptr);
  const Count nonzeros = counts_to_offsets(executor, pattern.offsets.view(), most);
  if (nonzeros > most) return std::nullopt;
  pattern.columns = Buffer<Index>(executor, nonzeros);
  if (nonzeros > 0) list(pattern.offsets.data(), pattern.columns.data());
  return pattern;
}

DeviceCsr make_pattern(Executor& executor, Index rows, Index width, const ListEntries& list) {
  std::optional<DeviceCsr> pattern = try_make_pattern(executor, rows, width, max_kernel_cells, list);
  if (!pattern) refuse_size();
  return std::move(*pattern);
}

DeviceCsr pattern_of_labels(Executor& executor, View<const Index> labels, Index width) {
  return make_pattern(executor, static_cast<Index>(labels.size), width, [&](Index* offsets, Index* columns) {
    run_now(executor, labels.size, ListLabels{labels.data, offsets, columns});
  });
}

DeviceCsr transposed_pattern(Executor& executor, const PatternView& a) {
  const Buffer<Index> listed(executor, a.width);
  return make_pattern(executor, a.width, a.rows, [&](Index* offsets, Index* columns) {
    Index* counts = columns == nullptr ? offsets : listed.data();
    run_now(executor, a.width, FillIndices{counts, 0});
    run_now(executor, a.rows, SpreadToColumns{a.lanes_for(4), a, counts, offsets, columns});
  });
}

void sort_rows(Executor& executor, DeviceCsr& pattern) {
  const PatternView view = pattern.view();
  run_now(executor, view.rows,
          SortRows{executor.is_gpu() ? view.lanes_for(4) : 1, view, pattern.columns.data()});
}

DeviceCsr product_pattern(Executor& executor, const PatternView& a, const PatternView& b) {
  return make_pattern(executor, a.rows, b.width, list_product(executor, a, b, RowLengths::even));
}

std::optional<DeviceCsr> try_product_pattern(Executor& executor, const PatternView& a, const PatternView& b,
                                             Count most, RowLengths lengths) {
  return try_make_pattern(executor, a.rows, b.width, most, list_product(executor, a, b, lengths));
}

}  // namespace graphsolve
