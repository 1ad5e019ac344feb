#pragma once

#include "graphsolve/matrices.hpp"
#include "solver/fields/checked_field.hpp"
#include "solver/operators/grid/grid_operator.hpp"

namespace graphsolve {

/// A caller's GridMatrix, checked, with its arrays where kernels can read them. Errors are InputErrors that
/// name the field and the cell.
class CallersGrid {
 public:
  CallersGrid(Executor& executor, const GridMatrix& a);

  const Grid& grid() const { return grid_; }
  const GridCoefficients& coefficients() const { return coefficients_; }

 private:
  void take_boundary(const GridMatrix& a, int axis);
  CellValues take(const std::string& name, const Coefficient& coefficient, const Extent& extent, Sign sign);

  Executor& executor_;
  Grid grid_;
  GridCoefficients coefficients_;
  std::vector<Buffer<std::byte>> copies_;
};

}  // namespace graphsolve
