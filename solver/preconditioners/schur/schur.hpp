#pragma once

#include "solver/preconditioners/matrix_preconditioner.hpp"
#include "solver/preconditioners/schur/submatrix.hpp"

namespace graphsolve {

/// A block-triangular preconditioner for saddle points, so it is not symmetric. The first block and two sparse
/// parts of the Schur complement each get a preconditioner of their own. schur_kernels.hpp has the formulas.
class SchurPreconditioner final : public MatrixPreconditioner {
 public:
  explicit SchurPreconditioner(Executor& executor) : MatrixPreconditioner(executor, "schur") {}

  std::string findings() const override;
  const double* row_weights() const override { return row_weights_.data(); }
  static double bytes(const SystemShape& shape, const Options& /*options*/) {
    return listed_bytes(shape) + 5 * csr_bytes(shape.rows, shape.nonzeros) + vector_bytes(5, shape.rows);
  }

 private:
  /// A matrix with its approximate inverse.
  struct Block {
    std::unique_ptr<CsrOperator> matrix;
    std::unique_ptr<Preconditioner> inverse;
    const char* kind = "";
    Buffer<double> diagonal;

    void plan(const DeviceCsr& entries, const Options& options, Executor& executor);
    void record_refresh(Recorder& rec, Verdict* verdict) const;
  };

  void make_plan(const Options& options) override;
  void record_values(Recorder& rec, Verdict* verdict) const override;
  Preconditioned record_solve(Recorder& rec, View<const double> r, double* rho) const override;
  void plan_patterns(const std::vector<bool>& is_second);
  void record_first_block(Recorder& rec) const;
  void record_complement(Recorder& rec) const;
  /// The first block's dense rows would fill the complement.
  CsrView<double> weighted_right() const;

  Buffer<Index> order_, places_;
  /// K, [F C], [E; C] and C.
  Submatrix corner_, left_, right_, second_corner_;
  DeviceCsr complement_;
  Buffer<double> reach_, weighted_, viscous_shares_, row_weights_, first_vector_, second_vector_, z_;
  Block first_, far_, near_;
};

}  // namespace graphsolve
