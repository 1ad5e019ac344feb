#pragma once

#include <optional>

#include "solver/operators/grid/axis_couplings.hpp"
#include "solver/operators/grid/stencil_operator.hpp"

namespace graphsolve {

/// What the memory of a grid's operator and multigrid depends on.
struct GridShape {
  Grid grid;
  /// These are typical values, by axis.
  std::array<double, 3> diffusion{1, 1, 1};
  bool has_stored_coefficients = false;
  bool has_cell_reaction = false;
};

/// Records the refusal of any value that is not allowed, in arrays that cover this box.
void record_checks(Recorder& rec, int dimensions, const CellBox& box, const GridCoefficients& coefficients,
                   Verdict* verdict);

/// The operator of a box whose cells are all equal and unknown, and whose walls are each of one kind.
class GridOperator final : public StencilOperator {
 public:
  GridOperator(Executor& executor, const Grid& grid, const GridCoefficients& coefficients,
               std::optional<Partition> partition = {});

  /// The plan reuses the operator's storage. The values must have been checked; the arrays are read in stream
  /// order.
  void plan(const GridCoefficients& coefficients);
  void record_refresh(Recorder& rec, Verdict* verdict) const override;
  static double bytes(const GridShape& shape);

  void set_shift(double shift) override;
  void record_unshifted(Recorder& rec, View<const double> x, View<double> y) const override;

  bool can_refresh() const override { return given_.arrays_last; }
  const double* added_to_b() const override { return wall_terms_.data(); }

  /// The reaction that all cells share, with the shift.
  double uniform_reaction() const { return given_.reaction.constant + shift_; }
  /// An axis's diffusion is meaningful only without stored coefficients.
  const UniformAxis& axis(int axis) const { return axes_.at(axis); }
  /// It is empty if the coefficients are constant, and no arrays exist.
  std::optional<StoredCoefficients<double>> stored() const override;
  Separation separation() const override { return separate({grid()}, {grid()}, {given_}, shift_); }
  /// What the singularity would be with this uniform reaction.
  Singularity singularity_with(double reaction) const;

 private:
  void record_values(Recorder& rec) const;
  void record_entries(Recorder& rec, Index* offsets, Index* columns, double* values,
                      bool regular) const override;
  /// Calls `use` with the stencil for this uniform reaction.
  template <class Use>
  void with_stencil(double reaction, const Use& use) const;

  /// The first is as the coefficients were given, and the second as kernels read them.
  GridCoefficients unpadded_, given_;
  std::array<UniformAxis, 3> axes_;
  double shift_ = 0;
  std::array<Buffer<double>, 3> faces_;
  Buffer<double> cell_reaction_, wall_terms_;
  Buffer<Flag> cell_reaction_is_zero_;
};

}  // namespace graphsolve
