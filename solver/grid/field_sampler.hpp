#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/buffer.hpp"
#include "solver/grid/coefficients.hpp"
#include "solver/grid/grid_problem.hpp"

namespace graphsolve {

enum class Sign { any, positive };

/// Evaluates one field on a grid, on the device. Values that are not allowed raise an InputError with the
/// field's origin and the position.
class FieldSampler {
 public:
  FieldSampler(Executor& executor, const Grid& grid, Field field, Sign sign = Sign::any);

  /// At cell centres.
  void sample(double t, View<double> values);

  /// The same, but a uniform field needs no array. Otherwise `storage` is sized and filled.
  CellValues sample(double t, Buffer<double>& storage);

  /// Takes the field as the boundary value on one side, and adds its part of the right-hand side to b.
  void add_wall_term(double t, Side side, const GridCoefficients& coefficients, View<double> b);

 private:
  bool allows(double value) const;
  double uniform_value(double t) const;
  FormulaCode code();
  Cell cell_of(Count index) const;
  [[noreturn]] void refuse(double value, const std::string& place, double t) const;
  [[noreturn]] void refuse_cell(const FirstFound& found, double t) const;

  Executor* executor_;
  Grid grid_;
  Field field_;
  Sign sign_;
  Buffer<Instruction> code_;
  Buffer<double> uploaded_;
  bool was_sampled_ = false;
  HostReduction<FirstFound> find_refused_;
};

}  // namespace graphsolve
