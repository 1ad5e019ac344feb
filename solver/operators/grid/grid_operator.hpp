#pragma once

#include <optional>

#include "graphs/core/accumulators.hpp"
#include "graphs/core/buffer.hpp"
#include "solver/operators/grid/axis_couplings.hpp"
#include "solver/operators/linear_operator.hpp"
#include "solver/linalg/sparse_matrix.hpp"

namespace graphsolve {

/// CSR arrays in an executor's memory, with sorted rows.
struct GridEntries {
  Buffer<Index> offsets, columns;
  Buffer<double> values;
};

/// (reaction + shift)·u − div(diffusion·grad u) by cell-centred finite volumes, per unit volume, matrix-free.
class GridOperator {
 public:
  GridOperator(Executor& executor, const Grid& grid, const GridCoefficients& coefficients);

  /// Refreshes in place. The arrays are read once, in stream order, and not kept.
  void set_coefficients(const GridCoefficients& coefficients);

  /// An extra constant reaction, such as a time step's 1/Δt.
  void set_shift(double shift);

  /// Valid until the next `set_` call.
  const LinearOperator& linear_operator() const { return *operator_; }

  /// The operator without the shift.
  std::unique_ptr<LinearOperator> unshifted() const { return make_operator(reaction_); }

  GridEntries entries() const;
  /// The same on the host.
  SparseMatrix assemble() const;

  const Grid& grid() const { return grid_; }
  const Lattice& lattice() const { return lattice_; }
  /// The reaction that all cells share, with the shift.
  double uniform_reaction() const { return reaction_ + shift_; }
  /// Its diffusion is meaningful only without stored coefficients.
  const UniformAxis& axis(int axis) const { return axes_.at(axis); }
  /// Empty if the coefficients are constant, and no arrays exist.
  std::optional<StoredCoefficients<double>> stored() const;
  /// Whether constants would be in the null space, with this uniform reaction.
  bool is_singular(double reaction) const;

 private:
  void store(const GridCoefficients& coefficients);
  template <int Axis>
  void store_faces(const GridCoefficients& coefficients);
  ConstantCoefficients<double> constants(double reaction) const;
  std::unique_ptr<LinearOperator> make_operator(double reaction) const;

  Executor& executor_;
  Grid grid_;
  Lattice lattice_;
  std::array<UniformAxis, 3> axes_;
  double reaction_ = 0;
  double shift_ = 0;
  bool cell_reaction_is_zero_ = true;
  std::array<Buffer<double>, 3> faces_;
  Buffer<double> cell_reaction_;
  HostReduction<Maximum> find_largest_;
  std::unique_ptr<LinearOperator> operator_;
};

}  // namespace graphsolve
