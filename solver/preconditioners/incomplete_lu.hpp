#pragma once

#include "solver/linalg/sparse_algebra.hpp"
#include "solver/preconditioners/matrix_preconditioner.hpp"

namespace graphsolve {

struct ColourOfFactors;

/// ILU(0) of A with its rows ordered by colour, which makes each triangular solve one launch a colour. Dense
/// rows keep only their diagonal, and a pivot that cancels is replaced. Each of several ranks factorises its
/// own block.
class IncompleteLu final : public MatrixPreconditioner {
 public:
  explicit IncompleteLu(Executor& executor) : MatrixPreconditioner(executor, "ilu0") {}

  static double bytes(const SystemShape& shape, const Options& /*options*/) {
    return listed_bytes(shape) + csr_bytes(shape.rows, shape.nonzeros) + vector_bytes(5, shape.rows);
  }

  /// Each row's colour, on the host.
  std::vector<Index> colours() const { return colours_.download(); }

 private:
  void make_plan(const Options& options) override;
  void record_values(Recorder& rec, Verdict* verdict) const override;
  Preconditioned record_solve(Recorder& rec, View<const double> r, double* rho) const override;
  Index colour_rows();
  void list_colours(Index count);
  Index colour_count() const { return static_cast<Index>(colour_starts_.size()) - 1; }
  ColourOfFactors factors(Index colour) const;
  Count rows_of(Index colour) const { return colour_starts_[colour + 1] - colour_starts_[colour]; }

  bool is_symmetric_ = false;
  /// The identity without the dense rows. A times it has sorted rows and no duplicates.
  DeviceCsr sorter_;
  DeviceCsr factors_;
  Buffer<double> pivots_, z_;
  Buffer<Index> colours_, rows_by_colour_;
  std::vector<Count> colour_starts_;
};

}  // namespace graphsolve
