#pragma once

#include "solver/linalg/callers_array.hpp"
#include "solver/linalg/csr.hpp"

// Brings a caller's CSR arrays into an executor's memory, and checks them there. Arrays that are fit for it are
// borrowed. Errors are InputErrors that name the row, counted as the caller counts.
namespace graphsolve {

struct ImportedPattern {
  DeviceCsr matrix;
  Count longest_row = 0;
  /// Then there are no duplicates either.
  bool is_sorted = true;
};

ImportedPattern import_pattern(Executor& executor, const CsrArrays& a);

struct ImportedValues {
  Buffer<double> values;
  /// The caller's array, if kernels can read it again; otherwise null.
  RealView<const void> source{};
};

/// Their values are left to `record_survey`.
ImportedValues import_values(Executor& executor, Count nonzeros, const InputArray& values);

}  // namespace graphsolve
