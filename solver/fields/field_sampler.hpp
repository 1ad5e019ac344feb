#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/fields/checked_field.hpp"
#include "solver/operators/grid/coefficients.hpp"

namespace graphsolve {

/// A grid whose cells' centres are those of one wall's faces.
Grid wall_of(Grid grid, Side side);

/// Evaluates one field on a grid or a box of it, on the device, and refuses values that are not allowed.
class FieldSampler {
 public:
  FieldSampler(Executor& executor, const Grid& grid, Field field, Sign sign = Sign::any,
               const std::optional<CellBox>& box = {});

  /// Samples the field at the cells' centres.
  void sample(double t, View<double> values);

  /// Does the same, but a uniform field needs no array. Otherwise `storage` is sized and filled.
  CellValues sample(double t, Buffer<double>& storage);

  /// Takes the field as the boundary value on one side, and adds its part of the right-hand side to b. Its own
  /// grid must be `wall_of(grid, side)`, and b covers the box.
  void add_wall_term(double t, const Grid& grid, const CellBox& box, Side side,
                     const GridCoefficients& coefficients, View<double> b);

 private:
  Executor* executor_;
  CheckedField field_;
  bool was_sampled_ = false;
  HostReduction<FirstFound> find_refused_;
};

}  // namespace graphsolve
