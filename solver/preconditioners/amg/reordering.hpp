#pragma once

#include "solver/linalg/sparse_algebra.hpp"
#include "solver/operators/csr/csr_operator.hpp"

namespace graphsolve {

/// A copy of a system whose numbering scatters neighbours through memory, in an order that keeps them together.
/// It also brings the unknowns of each node together, if elasticity comes component by component.
class ReorderedSystem {
 public:
  /// Returns null unless another order would be much faster. `a` must outlive the copy.
  static std::unique_ptr<ReorderedSystem> try_make(const CsrOperator& a);

  ReorderedSystem(const CsrOperator& a, Buffer<Index> order, DeviceCsr pattern);

  const CsrOperator& matrix() const { return matrix_; }
  View<double> b() const { return b_.view(); }
  View<double> x() const { return x_.view(); }

  /// Copies the original's values, which have been judged there.
  void record_values(Recorder& rec) const { matrix_.record_refresh(rec, nullptr); }
  /// These two copy vectors between the caller's order and ours.
  void record_load(Recorder& rec, View<const double> callers, View<double> ours) const;
  void record_store(Recorder& rec, View<const double> ours, View<double> callers) const;

 private:
  Buffer<Index> order_;
  CsrOperator matrix_;
  Buffer<double> b_, x_;
};

}  // namespace graphsolve
