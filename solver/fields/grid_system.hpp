#pragma once

#include "solver/fields/field_sampler.hpp"
#include "solver/fields/stencil_system.hpp"
#include "solver/operators/grid/grid_operator.hpp"

namespace graphsolve {

/// A grid problem, discretised on its uniform grid.
class GridSystem final : public StencilSystem {
 public:
  GridSystem(Executor& executor, GridProblem problem, double t = 0);

  void set_problem(GridProblem problem, double t) override;
  void sample(const Field& field, double t, View<double> values) override;

  bool set_time(double t) override;
  void compute_rhs(View<double> b) override;

  const GridProblem& problem() const override { return problem_; }
  GridOperator& matrix() const override { return *matrix_; }

 private:
  void sample_coefficients();

  Executor& executor_;
  GridProblem problem_;
  double t_ = 0;
  std::vector<FieldSampler> diffusion_;
  std::unique_ptr<FieldSampler> reaction_, source_;
  std::vector<std::pair<Side, FieldSampler>> wall_values_;
  std::array<Buffer<double>, 3> diffusion_values_;
  Buffer<double> reaction_values_;
  GridCoefficients coefficients_;
  std::unique_ptr<GridOperator> matrix_;
};

}  // namespace graphsolve
