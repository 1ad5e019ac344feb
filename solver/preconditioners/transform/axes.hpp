#pragma once

#include "solver/preconditioners/transform/axis_operator.hpp"
#include "solver/preconditioners/transform/flow.hpp"
#include "solver/preconditioners/transform/routes.hpp"

namespace graphsolve {

/// Takes values to the amplitudes of one axis's modes, and back.
template <class T>
class AxisTransform {
 public:
  AxisTransform() = default;
  AxisTransform(const AxisTransform&) = delete;
  AxisTransform& operator=(const AxisTransform&) = delete;
  virtual ~AxisTransform() = default;

  virtual void record_forward(Flow<T>& flow) const = 0;
  virtual void record_back(Flow<T>& flow, bool is_last) const = 0;
  /// The eigenvalues are in the order in which the amplitudes are stored. A null mode comes first.
  const std::vector<double>& eigenvalues() const { return eigenvalues_; }

 protected:
  std::vector<double> eigenvalues_;
};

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
