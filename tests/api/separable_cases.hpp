#pragma once

#include "solver/preconditioners/transform/routes.hpp"
#include "tests/api/rough_reference.hpp"

namespace graphsolve::testing {

/// A separable grid, as a caller would state it and as the dense reference takes it.
class SeparableCase {
 public:
  /// Each axis is even, stretched or symmetric, and each wall of any kind. A third are cylinders, a third have
  /// layers, and many are singular.
  SeparableCase(const std::vector<std::int64_t>& cells, unsigned seed);
  SeparableCase(const SeparableCase&) = delete;
  SeparableCase& operator=(const SeparableCase&) = delete;

  /// Its arrays are those of `reference`.
  GridMatrix matrix;
  RoughCase reference;
  /// Negative if all coefficients are constant.
  int layer_axis = -1;

 private:
  class Dice;

  void roll_edges(Dice& dice, int axis);
  void roll_coefficients(Dice& dice);
  void roll_walls(Dice& dice, int axis, bool is_closed);
};

/// While it lives, the transform takes these paths.
class Overriding {
 public:
  explicit Overriding(const TransformOverrides& overrides) { transform_overrides = overrides; }
  Overriding(const Overriding&) = delete;
  Overriding& operator=(const Overriding&) = delete;
  ~Overriding() { transform_overrides = {}; }
};

}  // namespace graphsolve::testing
