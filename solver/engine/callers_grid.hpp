#pragma once

#include "graphsolve/matrices.hpp"
#include "solver/fields/checked_field.hpp"

namespace graphsolve {

/// A caller's GridMatrix, checked, with its arrays where kernels can read them. Errors are InputErrors that
/// name the field and the cell.
class CallersGrid {
 public:
  CallersGrid(Executor& executor, const GridMatrix& a);

  const Grid& grid() const { return grid_; }
  const GridCoefficients& coefficients() const { return coefficients_; }

  /// What the boundary values add to b. It is left empty if they are all zero.
  void compute_boundary_terms(Buffer<double>& terms) const;

 private:
  void take_boundary(const GridMatrix& a, int axis);
  CellValues take(const std::string& name, const Coefficient& coefficient, const Extent& extent, Sign sign);

  Executor& executor_;
  Grid grid_;
  GridCoefficients coefficients_;
  std::vector<std::pair<Side, CellValues>> wall_values_;
  std::vector<Buffer<double>> copies_;
};

}  // namespace graphsolve
