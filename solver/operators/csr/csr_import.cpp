#include "solver/operators/csr/csr_import.hpp"

#include <fmt/format.h>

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
Imported<T> borrow_or_copy(Executor& executor, const void* array, Count count) {
  if (is_on_device(executor, array)) return {static_cast<const T*>(array)};
  return {nullptr, Buffer<T>(executor, std::span(static_cast<const T*>(array), count))};
}

Imported<Index> import_indices(Executor& executor, const char* name, const IndexArray& indices, Count count,
                               int base) {
  require_array(name, indices.data, indices.size, count);
  const bool is_wide = indices.bytes_each == sizeof(Count);
  if (!is_wide && indices.bytes_each != sizeof(Index)) {
    throw InputError(
        fmt::format("{} has indices of {} bytes; they must have 4 or 8", name, indices.bytes_each));
  }
  if (!is_wide && base == 0) return borrow_or_copy<Index>(executor, indices.data, count);
  const Imported<std::byte> given =
      borrow_or_copy<std::byte>(executor, indices.data, count * indices.bytes_each);
  Buffer<Index> narrow(executor, count);
  run_now(executor, count, NarrowIndices{given.data(), is_wide, base, narrow.view()});
  return {nullptr, std::move(narrow)};
}

}  // namespace

CsrPattern import_pattern(Executor& executor, const CsrArrays& a) {
  if (a.rows < 1 || a.rows >= max_kernel_cells) {
    throw InputError(fmt::format("the matrix has {} rows; 1 to {} are allowed", a.rows, max_kernel_cells - 1));
  }
  if (a.index_base != 0 && a.index_base != 1)
    throw InputError(fmt::format("index_base is {}; it must be 0 or 1", a.index_base));
  CsrPattern pattern{a.rows, 0, a.index_base,
                     import_indices(executor, "offsets", a.offsets, a.rows + 1, a.index_base)};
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
  pattern.nonzeros = index_at(executor, a.offsets, a.rows) - a.index_base;
  pattern.columns = import_indices(executor, "columns", a.columns, pattern.nonzeros, a.index_base);
  return pattern;
}

Imported<double> import_values(Executor& executor, const CsrPattern& pattern, ArrayRef<const double> values) {
  require_array("values", values.data, values.size, pattern.nonzeros);
  if (values.strides != Strides{} && values.strides[0] != 1)
    throw InputError("a matrix's values must be dense");
  return borrow_or_copy<double>(executor, values.data, pattern.nonzeros);
}

CsrFindings inspect(Executor& executor, const CsrPattern& pattern, const double* values,
                    const IndexArray& columns) {
  const CsrFindings found = HostReduction<CsrFindings>(executor)(
      pattern.rows, InspectRows{{}, pattern.with(values), static_cast<Index>(pattern.rows)});
  if (!found.bad_entry.found()) return found;
  const Count row = found.bad_entry.index + pattern.index_base;
  const auto position = static_cast<Count>(found.bad_entry.value);
  const Count column =
      columns.data != nullptr
          ? index_at(executor, columns, position)
          : Count{fetch<Index>(executor, pattern.columns.data(), position)} + pattern.index_base;
  const Count last = pattern.rows - 1 + pattern.index_base;
  if (column < pattern.index_base || column > last) {
    throw InputError(fmt::format("row {} has column {}; rows and columns run from {} to {}", row, column,
                                 pattern.index_base, last));
  }
  throw InputError(fmt::format("row {} has the value {} in column {}; values must be finite", row,
                               fetch<double>(executor, values, position), column));
}

}  // namespace graphsolve
