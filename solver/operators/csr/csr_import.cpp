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

template <class T>
T fetch(Executor& executor, const void* array, Count position) {
  return to_host(executor, View<const T>{static_cast<const T*>(array) + position, 1}).front();
}

Count index_at(Executor& executor, const IndexArray& indices, Count position) {
  return indices.bytes_each == sizeof(Count) ? fetch<Count>(executor, indices.data, position)
                                             : fetch<Index>(executor, indices.data, position);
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
  if (!is_wide && indices.bytes_each != sizeof(Index)) {
    throw InputError(
        fmt::format("{} has indices of {} bytes; they must have 4 or 8", name, indices.bytes_each));
  }
  if (!is_wide && base == 0) return borrow_or_copy<Index>(executor, indices.data, count);
  const Buffer<std::byte> given = borrow_or_copy<std::byte>(executor, indices.data, count * indices.bytes_each);
  Buffer<Index> narrow(executor, count);
  run_now(executor, count, NarrowIndices{given.data(), is_wide, base, narrow.view()});
  return narrow;
}

}  // namespace

ImportedPattern import_pattern(Executor& executor, const CsrArrays& a) {
  if (a.rows < 1 || a.rows >= max_kernel_cells) {
    throw InputError(fmt::format("the matrix has {} rows; 1 to {} are allowed", a.rows, max_kernel_cells - 1));
  }
  if (a.index_base != 0 && a.index_base != 1)
    throw InputError(fmt::format("index_base is {}; it must be 0 or 1", a.index_base));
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
  const Count nonzeros = index_at(executor, a.offsets, a.rows) - a.index_base;
  pattern.columns = import_indices(executor, "columns", a.columns, nonzeros, a.index_base);
  const PatternFindings found =
      HostReduction<PatternFindings>(executor)(a.rows, InspectColumns{{}, pattern.view()});
  if (found.bad_column.found()) {
    throw InputError(fmt::format("row {} has column {}; rows and columns run from {} to {}",
                                 found.bad_column.index + a.index_base,
                                 index_at(executor, a.columns, static_cast<Count>(found.bad_column.value)),
                                 a.index_base, a.rows - 1 + a.index_base));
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
