#pragma once

#include <optional>

#include "solver/operators/csr/csr_operator.hpp"
#include "solver/operators/grid/grid.hpp"
#include "solver/operators/grid/padded_coefficients.hpp"
#include "solver/operators/grid/separation.hpp"
#include "solver/operators/grid/stencil.hpp"
#include "solver/operators/row_operator.hpp"

namespace graphsolve {

/// (reaction + shift)·u − div(diffusion·grad u) by cell-centred finite volumes, per unit volume, matrix-free.
/// Each row times its weight makes a symmetric matrix.
class StencilOperator : public RowOperator {
 public:
  /// With a partition, the grid is that of all ranks, and the arrays of coefficients cover this rank's box.
  StencilOperator(Executor& executor, const Grid& grid, std::optional<Partition> partition);

  /// An extra constant reaction, such as a time step's 1/Δt. Like a plan, it outdates what has been recorded.
  virtual void set_shift(double shift) = 0;
  /// y = Ax without the shift.
  virtual void record_unshifted(Recorder& rec, View<const double> x, View<double> y) const = 0;

  int dimensions() const override { return grid_.dimensions; }
  const Grid& grid() const { return grid_; }
  /// Null unless the grid is shared with other ranks.
  const GridShare* share() const { return share_.get(); }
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

  /// The symmetric matrix, for a preconditioner. Its refresh follows this operator's. On several ranks its rows
  /// are the cells of `own_cells`, and on one they are sorted.
  std::unique_ptr<CsrOperator> entries() const { return list(true); }
  /// On a shared grid, these are the cells that are not ghosts.
  std::vector<Index> own_cells() const;
  /// Returns the symmetric matrix on the host. Of several ranks, the first gets all of it.
  SparseMatrix assemble() const;

 protected:
  /// Decides where this rank's cells are stored. It returns the coefficients as kernels must read them.
  RoughCoefficients place(const RoughCoefficients& given, bool has_arrays);
  /// Of the last `place`: a layout with only its size, its neighbours and its share.
  Layout stored_cells() const;
  Spans spans() const { return share_ ? share_->placement().spans : Spans(); }
  /// Reads the arrays that were given to `place` again.
  void record_padding(Recorder& rec) const { padded_.record_refresh(rec); }
  /// These fill the ghosts of an array, unless it is empty.
  void record_ghosts(Recorder& rec, const Buffer<double>& cells) const;
  void record_ghosts(Recorder& rec, const std::array<Buffer<double>, 3>& faces) const;

 private:
  /// As ListStencilRows does. With `regular`, the entries may differ so that sealed regions are not singular.
  virtual void record_entries(Recorder& rec, Index* offsets, Index* columns, double* values,
                              bool regular) const = 0;
  std::unique_ptr<CsrOperator> list(bool regular) const;
  std::unique_ptr<CsrOperator> list_own_rows(DeviceCsr stored, bool regular) const;

  Grid grid_;
  std::array<bool, 3> periodic_{};
  std::optional<Partition> partition_;
  std::unique_ptr<GridShare> share_;
  PaddedCoefficients padded_;
};

}  // namespace graphsolve
