#pragma once

#include "solver/linalg/csr.hpp"

namespace graphsolve {

/// Finds powers of two for a matrix's rows and columns, with which each has an absolute sum near 1. Geometric
/// means come first, because they undo any scaling quickly, and sums then correct for entries that are only
/// noise.
class Balancing {
 public:
  Balancing() = default;
  Balancing(Executor& executor, const PatternView& a);

  void record(Recorder& rec, const CsrView<double>& a) const;
  const double* row_factors() const { return factors_.data(); }
  const double* column_factors() const { return factors_.data() + factors_.size() / 2; }

 private:
  int lanes_ = 1;
  /// The positions of each column's entries, and the row of each position.
  DeviceCsr by_column_;
  Buffer<Index> rows_;
  Buffer<double> factors_;
};

}  // namespace graphsolve
