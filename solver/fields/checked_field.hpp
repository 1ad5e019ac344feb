#pragma once

#include "graphs/core/buffer.hpp"
#include "solver/fields/grid_problem.hpp"

namespace graphsolve {

/// With `unchecked`, only a value that holds everywhere must be finite.
enum class Sign { any, positive, unchecked };

/// A field with its copy on the device, and the errors for values that are not allowed. Each is an InputError
/// with the field's origin and the position.
class CheckedField {
 public:
  /// Checks a field from a file at once. With a box, the field covers only that part of the grid.
  CheckedField(Executor& executor, const Grid& grid, Field field, Sign sign,
               const std::optional<CellBox>& box = {});

  const Field& field() const { return field_; }
  const Grid& grid() const { return grid_; }
  const CellBox& box() const { return box_; }
  bool must_be_positive() const { return sign_ == Sign::positive; }

  /// The field must be uniform.
  double uniform_value(double t) const;
  /// Whether the field, as a boundary value, adds nothing to b.
  bool is_zero_on_wall(double t) const;

  /// Both lie in device memory, and are uploaded by the first call.
  FormulaCode code();
  const double* uploaded_values();

  [[noreturn]] void refuse(double value, const std::string& place, double t) const;
  [[noreturn]] void refuse_in_cell(double value, Count index, double t) const;
  [[noreturn]] void refuse_on_wall(double value, Side side, const SpaceTime& point) const;

 private:
  bool allows(double value) const;

  Executor* executor_;
  Grid grid_;
  CellBox box_;
  Field field_;
  Sign sign_;
  Buffer<Instruction> code_;
  Buffer<double> uploaded_;
};

}  // namespace graphsolve
