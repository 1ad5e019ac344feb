#pragma once

#include <optional>

#include "solver/operators/csr/csr_operator.hpp"
#include "solver/operators/grid/grid.hpp"
#include "solver/operators/grid/separation.hpp"
#include "solver/operators/grid/stencil.hpp"
#include "solver/operators/row_operator.hpp"

namespace graphsolve {

/// (reaction + shift)·u − div(diffusion·grad u) by cell-centred finite volumes, per unit volume, matrix-free.
/// Each row times its weight makes a symmetric matrix.
class StencilOperator : public RowOperator {
 public:
  StencilOperator(Executor& executor, const Grid& grid);

  /// An extra constant reaction, such as a time step's 1/Δt. Like a plan, it outdates what has been recorded.
  virtual void set_shift(double shift) = 0;
  /// y = Ax without the shift.
  virtual void record_unshifted(Recorder& rec, View<const double> x, View<double> y) const = 0;

  int dimensions() const override { return grid_.dimensions; }
  const Grid& grid() const { return grid_; }
  /// One for each cell; null if all are 1.
  const double* weights() const { return layout().runtime_weights().blocks.weights; }
  /// Those of the symmetric matrix, but its uniform `reaction` still lacks each cell's weight. Empty if the
  /// coefficients are constant, and no arrays exist.
  virtual std::optional<StoredCoefficients<double>> stored() const = 0;
  /// A stretched grid with constant coefficients starts without arrays, and then suits only the transform. This
  /// makes them, for good. What has been recorded stays valid.
  virtual void store_coefficients() {}
  /// It points into this operator's edges.
  virtual Separation separation() const = 0;

  /// The symmetric matrix with sorted rows, for a preconditioner. Its refresh follows this operator's.
  std::unique_ptr<CsrOperator> entries() const { return list(true); }
  /// The symmetric matrix on the host.
  SparseMatrix assemble() const;

 private:
  /// As ListStencilRows does. With `regular`, the entries may differ so that sealed regions are not singular.
  virtual void record_entries(Recorder& rec, Index* offsets, Index* columns, double* values,
                              bool regular) const = 0;
  std::unique_ptr<CsrOperator> list(bool regular) const;

  Grid grid_;
};

}  // namespace graphsolve
