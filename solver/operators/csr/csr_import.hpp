#pragma once

#include "graphs/core/buffer.hpp"
#include "graphsolve/matrices.hpp"
#include "solver/operators/csr/csr_import_kernels.hpp"

// Brings a caller's CSR arrays into an executor's memory, and checks them there. Errors are InputErrors that
// name the row, counted as the caller counts.
namespace graphsolve {

/// A caller's array in device memory, or a copy of one.
template <class T>
struct Imported {
  const T* borrowed = nullptr;
  Buffer<T> own{};

  const T* data() const { return borrowed != nullptr ? borrowed : own.data(); }
};

struct CsrPattern {
  Count rows = 0;
  Count nonzeros = 0;
  int index_base = 0;
  Imported<Index> offsets{}, columns{};

  CsrRows with(const double* values) const { return {offsets.data(), columns.data(), values}; }
};

/// Checks the offsets. The columns are left to `inspect`.
CsrPattern import_pattern(Executor& executor, const CsrArrays& a);

Imported<double> import_values(Executor& executor, const CsrPattern& pattern, ArrayRef<const double> values);

/// Checks columns and values. The caller's own `columns`, if given, let an error quote a bad one.
CsrFindings inspect(Executor& executor, const CsrPattern& pattern, const double* values,
                    const IndexArray& columns = {});

}  // namespace graphsolve
