#pragma once

#include "solver/krylov/preconditioner.hpp"
#include "solver/operators/csr/csr_operator.hpp"
#include "solver/linalg/sparse_algebra.hpp"

namespace graphsolve {

struct ColourOfFactors;

/// ILU(0) of A with its rows ordered by colour, which makes each triangular solve one launch a colour. Dense
/// rows keep only their diagonal, and a pivot that cancels is replaced.
class IncompleteLu final : public MatrixPreconditioner {
 public:
  IncompleteLu(Executor& executor, const CsrOperator& a);

  void refresh(const CsrOperator& a) override;

  /// Of each row.
  std::vector<Index> colours() const { return colours_.download(); }

  AnyIntake intake() const override { return PassResidual{}; }
  Preconditioned apply_dot(Recorder& rec, View<double> r, double* rho) const override;

 private:
  Index colour_rows(const CsrOperator& a);
  void list_colours(Index count);
  Index colour_count() const { return static_cast<Index>(colour_starts_.size()) - 1; }
  ColourOfFactors factors(Index colour) const;
  Count rows_of(Index colour) const { return colour_starts_[colour + 1] - colour_starts_[colour]; }

  Executor& executor_;
  /// The identity without the dense rows. A times it has sorted rows and no duplicates.
  Pattern sorter_;
  Pattern pattern_;
  Buffer<double> values_, pivots_, z_;
  Buffer<Index> colours_, rows_by_colour_;
  std::vector<Count> colour_starts_;
};

}  // namespace graphsolve
