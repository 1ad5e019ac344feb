#pragma once

#include "solver/linalg/callers_array.hpp"
#include "solver/linalg/csr.hpp"
#include "solver/linalg/share.hpp"

// Brings a caller's CSR arrays into an executor's memory, and checks them there. Arrays that are fit for it are
// borrowed. Errors are InputErrors that name the row, counted as the caller counts.
namespace graphsolve {

struct ImportedPattern {
  DeviceCsr matrix;
  Count longest_row = 0;
  /// Sorted rows have no duplicates either.
  bool is_sorted = true;
  /// It is set on several ranks, where the columns are places in this rank's vectors.
  std::unique_ptr<RowShare> share{};
};

/// If the executor has a network, it is collective: `a` has this rank's rows, with the whole matrix's columns.
ImportedPattern import_pattern(Executor& executor, const CsrArrays& a);

struct ImportedValues {
  Buffer<double> values;
  /// It is the caller's array if kernels can read that again, and otherwise null.
  RealView<const void> source{};
};

/// It checks the array, and leaves the values in it to `record_survey`.
ImportedValues import_values(Executor& executor, Count nonzeros, const InputArray& values);

}  // namespace graphsolve
