#pragma once

#include "solver/operators/csr/csr_operator.hpp"
#include "solver/linalg/sparse_algebra.hpp"

namespace graphsolve {

/// A copy of a system whose numbering scatters neighbours through memory, in an order that keeps them together.
class ReorderedSystem {
 public:
  /// Null unless another order would be much faster. The result depends on the pattern alone.
  static std::unique_ptr<ReorderedSystem> try_make(Executor& executor, const CsrOperator& a);

  ReorderedSystem(Executor& executor, const CsrOperator& a, Buffer<Index> order, Pattern pattern);

  /// `a` has the pattern that this was made for.
  void take_values(const CsrOperator& a);

  /// It copies A's values too, since callers may change those in place between solves.
  void record_load(Recorder& rec, View<const double> callers_b, View<const double> callers_x) const;
  void record_store(Recorder& rec, View<double> callers_x) const;

  const CsrOperator& matrix() const { return *matrix_; }
  View<double> b() const { return b_.view(); }
  View<double> x() const { return x_.view(); }

 private:
  void record_values(Recorder& rec) const;

  Executor& executor_;
  CsrRows original_{};
  Buffer<Index> order_;
  Pattern pattern_;
  Buffer<double> values_, b_, x_;
  std::unique_ptr<CsrOperator> matrix_;
};

}  // namespace graphsolve
