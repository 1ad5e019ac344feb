#pragma once

#include "solver/preconditioners/transform/axis_operator.hpp"
#include "solver/preconditioners/transform/flow.hpp"
#include "solver/preconditioners/transform/routes.hpp"

namespace graphsolve {

/// All that an AxisTransform is made from. The reaction is no part of it, and the diffusion only in a Robin
/// wall.
struct AxisTask {
  AxisOperator axis;
  Lines lines;
  AxisRoute route = AxisRoute::none;
  Arithmetic arithmetic = Arithmetic::fp64;
  /// With layers, neighbouring lines may differ in size by many powers of ten.
  bool has_layers = false;

  bool operator==(const AxisTask&) const = default;
};

template <class T>
std::unique_ptr<AxisTransform<T>> make_fourier_axis(Executor& executor, const AxisTask& task);
template <class T>
std::unique_ptr<AxisTransform<T>> make_dense_axis(Executor& executor, const AxisTask& task);

}  // namespace graphsolve
