#include "solver/operators/csr/csr_import.hpp"

#include <fmt/format.h>

#include "solver/operators/csr/csr_import_kernels.hpp"

namespace graphsolve {
namespace {

void require_array(const char* name, const void* data, Count size, Count needed) {
  if (size != unknown_size && size < needed)
    throw InputError(fmt::format("{} has {} entries, but {} are needed", name, size, needed));
  if (data == nullptr && needed > 0) throw InputError(fmt::format("{} is null", name));
}

void require_index_width(const char* name, const IndexArray& indices) {
  if (indices.bytes_each != sizeof(Count) && indices.bytes_each != sizeof(Index))
    throw InputError(
        fmt::format("{} has indices of {} bytes; they must have 4 or 8", name, indices.bytes_each));
}

Count index_at(Executor& executor, const IndexArray& indices, Count position) {
  return indices.bytes_each == sizeof(Count)
             ? value_to_host(executor, static_cast<const Count*>(indices.data) + position)
             : value_to_host(executor, static_cast<const Index*>(indices.data) + position);
}

bool is_on_device(Executor& executor, const void* array) {
  return array != nullptr && executor.interop().residence_of(array) == Residence::device;
}

template <class T>
Buffer<T> borrow_or_copy(Executor& executor, const void* array, Count count) {
  if (is_on_device(executor, array)) return Buffer<T>::borrow(executor, static_cast<const T*>(array), count);
  return Buffer<T>(executor, std::span(static_cast<const T*>(array), count));
}

Buffer<Index> import_indices(Executor& executor, const char* name, const IndexArray& indices, Count count,
                             int base) {
  require_array(name, indices.data, indices.size, count);
  const bool is_wide = indices.bytes_each == sizeof(Count);
  require_index_width(name, indices);
  if (!is_wide && base == 0) return borrow_or_copy<Index>(executor, indices.data, count);
  const Buffer<std::byte> given = borrow_or_copy<std::byte>(executor, indices.data, count * indices.bytes_each);
  Buffer<Index> narrow(executor, count);
  run_now(executor, count, NarrowIndices{given.data(), is_wide, base, narrow.view()});
  return narrow;
}

/// A pattern that still lacks its columns.
DeviceCsr import_offsets(Executor& executor, const CsrArrays& a) {
  const Count fewest = executor.network() != nullptr ? 0 : 1;
  if (a.rows < fewest || a.rows >= max_kernel_cells) {
    throw InputError(
        fmt::format("the matrix has {} rows; {} to {} are allowed", a.rows, fewest, max_kernel_cells - 1));
  }
  if (a.index_base != 0 && a.index_base != 1)
    throw InputError(fmt::format("index_base is {}; it must be 0 or 1", a.index_base));
  if (a.rows == 0) return {0, 0, Buffer<Index>(executor, std::vector<Index>(1))};
  DeviceCsr pattern{a.rows, a.rows, import_indices(executor, "offsets", a.offsets, a.rows + 1, a.index_base)};
  if (const Count first = index_at(executor, a.offsets, 0); first != a.index_base) {
    throw InputError(fmt::format("row {0} starts at offset {1}; with index_base {0} it must start at {0}",
                                 a.index_base, first));
  }
  const FirstFound bad = HostReduction<FirstFound>(executor)(a.rows, CheckOffsets{{}, pattern.offsets.data()});
  if (bad.found()) {
    throw InputError(fmt::format("row {} runs from offset {} to {}; offsets must not fall, and may reach {}",
                                 bad.index + a.index_base, index_at(executor, a.offsets, bad.index),
                                 index_at(executor, a.offsets, bad.index + 1), max_kernel_cells));
  }
  return pattern;
}

[[noreturn]] void refuse_column(Count row, Count column, Count rows, int base) {
  throw InputError(fmt::format("row {} has column {}; rows and columns run from {} to {}", row + base, column,
                               base, rows - 1 + base));
}

std::vector<Count> columns_on_host(Executor& executor, const IndexArray& columns, Count count) {
  require_array("columns", columns.data, columns.size, count);
  require_index_width("columns", columns);
  if (columns.bytes_each == sizeof(Count))
    return to_host(executor, View<const Count>{static_cast<const Count*>(columns.data), count});
  const std::vector<Index> narrow =
      to_host(executor, View<const Index>{static_cast<const Index*>(columns.data), count});
  return {narrow.begin(), narrow.end()};
}

ImportedPattern import_shared_pattern(Network& network, const CsrArrays& a) {
  Executor& executor = network.executor();
  ImportedPattern imported{import_offsets(executor, a), 0, false};
  const std::vector<Index> offsets = imported.matrix.offsets.download();
  const std::vector<Count> given = columns_on_host(executor, a.columns, offsets.back());
  std::vector<Count> starts = starts_of(network.communicator(), a.rows);
  if (starts.back() == 0) throw InputError("the matrix has no rows on any rank");
  const Count first = starts[network.rank()];
  ColumnPlaces places(first, a.rows);
  std::vector<Index> columns(given.size());
  std::vector<Index> interior;
  std::vector<Index> rim;
  for (Index row = 0; row < a.rows; ++row) {
    bool has_ghosts = false;
    for (Index n = offsets[row]; n < offsets[row + 1]; ++n) {
      if (given[n] < a.index_base || given[n] >= starts.back() + a.index_base)
        refuse_column(first + row, given[n], starts.back(), a.index_base);
      columns[n] = places.place_of(given[n] - a.index_base);
      has_ghosts = has_ghosts || columns[n] >= a.rows;
    }
    (has_ghosts ? rim : interior).push_back(row);
    imported.longest_row = std::max<Count>(imported.longest_row, offsets[row + 1] - offsets[row]);
  }
  imported.matrix.columns = Buffer<Index>(executor, columns);
  imported.matrix.column_count = places.width();
  imported.share = std::make_unique<RowShare>(network, std::move(starts), places.ghosts());
  Share& share = *imported.share;
  interior.insert(interior.end(), rim.begin(), rim.end());
  share.listed = Buffer<Index>(executor, interior);
  share.interior = Selection::list(share.listed.data(), a.rows - std::ssize(rim));
  share.rim = Selection::list(share.listed.data() + a.rows - rim.size(), std::ssize(rim));
  return imported;
}

}  // namespace

ImportedPattern import_pattern(Executor& executor, const CsrArrays& a) {
  if (executor.network() != nullptr) return import_shared_pattern(*executor.network(), a);
  DeviceCsr pattern = import_offsets(executor, a);
  const Count nonzeros = index_at(executor, a.offsets, a.rows) - a.index_base;
  pattern.columns = import_indices(executor, "columns", a.columns, nonzeros, a.index_base);
  const PatternFindings found =
      HostReduction<PatternFindings>(executor)(a.rows, InspectColumns{{}, pattern.view()});
  if (found.bad_column.found()) {
    refuse_column(found.bad_column.index,
                  index_at(executor, a.columns, static_cast<Count>(found.bad_column.value)), a.rows,
                  a.index_base);
  }
  return {std::move(pattern), static_cast<Count>(found.longest_row.value()),
          found.unsorted_entries.value() == 0};
}

ImportedValues import_values(Executor& executor, Count nonzeros, const InputArray& values) {
  require_array("values", values.data, values.size, nonzeros);
  const auto skips = [&](Count stride) { return stride > 1 && stride < nonzeros; };
  if (values.strides != Strides{} && (values.strides[0] != 1 || std::ranges::any_of(values.strides, skips)))
    throw InputError("a matrix's values must be dense");
  if (nonzeros == 0) return {};
  const CallersArray given("values", {values.data, values.is_float32}, nonzeros, 1);
  const bool is_pageable =
      executor.is_gpu() && executor.interop().residence_of(values.data) == Residence::pageable;
  const RealView<const void> source = is_pageable ? RealView<const void>() : given.view();
  if (!values.is_float32 && (is_pageable || is_on_device(executor, values.data)))
    return {borrow_or_copy<double>(executor, values.data, nonzeros), source};

  Buffer<std::byte> staged;
  Buffer<double> wide(executor, nonzeros);
  const CopyCells copy{given.readable(executor, staged), StridedView<double>::dense(wide.data(), nonzeros)};
  run_now(executor, [&](Recorder& rec) { record_copy(rec, nonzeros, copy); });
  return {std::move(wide), source};
}

}  // namespace graphsolve
