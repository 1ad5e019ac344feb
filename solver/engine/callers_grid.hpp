#pragma once

#include <optional>

#include "graphsolve/matrices.hpp"
#include "solver/fields/checked_field.hpp"
#include "solver/operators/grid/partition.hpp"
#include "solver/operators/grid/rough_operator.hpp"

namespace graphsolve {

/// A caller's GridMatrix, checked, with its arrays where kernels can read them. Errors are InputErrors that
/// name the field and the cell.
class CallersGrid {
 public:
  /// With a box it is collective, and the arrays cover that box.
  CallersGrid(Executor& executor, const GridMatrix& a, const Box* box = nullptr);

  const Grid& grid() const { return grid_; }
  const Stretching& stretching() const { return stretching_; }
  const RoughCoefficients& coefficients() const { return coefficients_; }
  /// Whether the grid needs a RoughGridOperator, which checks the arrays' values itself.
  bool is_rough() const { return is_rough_; }
  const std::optional<Partition>& partition() const { return partition_; }

 private:
  void take_diffusion(const GridMatrix& a);
  void take_faces(const GridMatrix& a);
  void take_boundary(const GridMatrix& a, int axis);
  CellValues take(const std::string& name, const Coefficient& coefficient, const Extent& extent, Sign sign);

  Executor& executor_;
  Stretching stretching_;
  Grid grid_;
  std::optional<Partition> partition_;
  CellBox box_;
  RoughCoefficients coefficients_;
  bool is_rough_ = false;
  std::vector<Buffer<std::byte>> copies_;
};

}  // namespace graphsolve
