#pragma once

#include "solver/krylov/preconditioner.hpp"
#include "solver/operators/csr/csr_operator.hpp"

namespace graphsolve {

/// A preconditioner that is built from a matrix's entries. For a grid it lists them first, and keeps them.
class MatrixPreconditioner : public Preconditioner {
 public:
  void record_refresh(Recorder& rec, Verdict* verdict) const final {
    if (listed_) listed_->record_refresh(rec, verdict);
    record_values(rec, verdict);
  }
  AnyIntake intake() const final;
  Preconditioned record_fused(Recorder& rec, View<const double> r, double* rho) const final;

 protected:
  MatrixPreconditioner(Executor& executor, const char* name) : Preconditioner(executor), name_(name) {}

  /// `make_plan` calls this once it has let go of the last plan.
  void take_entries();
  void refresh_entries() {
    if (listed_) listed_->refresh();
  }
  const CsrOperator& matrix() const { return *matrix_; }
  static double listed_bytes(const SystemShape& shape) {
    return shape.grid ? CsrOperator::bytes(shape.rows, shape.nonzeros) : 0;
  }

 private:
  virtual void record_values(Recorder& rec, Verdict* verdict) const = 0;
  /// Where `record_solve` wants r in FP32; null if it takes it as it is.
  virtual float* narrow_input() const { return nullptr; }
  /// This is `record_fused` for `matrix()`, and in its inner product.
  virtual Preconditioned record_solve(Recorder& rec, View<const double> r, double* rho) const = 0;

  const char* name_;
  std::unique_ptr<CsrOperator> listed_;
  const CsrOperator* matrix_ = nullptr;
  /// A grid's rows are listed times these weights, so r is multiplied by them too. They are null if all are 1.
  const double* weights_ = nullptr;
  Buffer<double> weighted_;
  /// A shared grid's vectors are not laid out as the listed matrix's. `cells_` has the cell of each row, and
  /// `by_rows_` has r. `by_cells_` first holds a narrowed r, and then z.
  Buffer<Index> cells_;
  Buffer<double> by_rows_, by_cells_;
};

}  // namespace graphsolve
