#pragma once

#include "graphsolve/matrices.hpp"
#include "solver/fields/checked_field.hpp"
#include "solver/operators/grid/rough_operator.hpp"

namespace graphsolve {

/// A caller's GridMatrix, checked, with its arrays where kernels can read them. Errors are InputErrors that
/// name the field and the cell.
class CallersGrid {
 public:
  CallersGrid(Executor& executor, const GridMatrix& a);

  const Grid& grid() const { return grid_; }
  const Stretching& stretching() const { return stretching_; }
  const RoughCoefficients& coefficients() const { return coefficients_; }
  /// Whether it needs a RoughGridOperator, which checks the arrays' values itself.
  bool is_rough() const { return !stretching_.is_none() || coefficients_.is_rough(); }

 private:
  void take_diffusion(const GridMatrix& a);
  void take_faces(const GridMatrix& a);
  void take_boundary(const GridMatrix& a, int axis);
  CellValues take(const std::string& name, const Coefficient& coefficient, const Extent& extent, Sign sign);

  Executor& executor_;
  Stretching stretching_;
  Grid grid_;
  RoughCoefficients coefficients_;
  std::vector<Buffer<std::byte>> copies_;
};

}  // namespace graphsolve
