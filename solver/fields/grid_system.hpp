#pragma once

#include "solver/fields/discrete_system.hpp"
#include "solver/fields/field_sampler.hpp"
#include "solver/operators/grid/grid_operator.hpp"

namespace graphsolve {

/// A grid problem, discretised on its uniform grid.
class GridSystem final : public DiscreteSystem {
 public:
  GridSystem(Executor& executor, GridProblem problem, double t = 0);

  /// Another problem on the same grid. Arrays are reused.
  void set_problem(GridProblem problem, double t = 0);

  bool set_time(double t) override;
  void set_shift(double shift) override { matrix_->set_shift(shift); }
  void compute_rhs(View<double> b) override;
  const LinearOperator& linear_operator() const override { return *matrix_; }
  void record_unshifted(Recorder& rec, View<const double> x, View<double> y) const override {
    matrix_->record_unshifted(rec, x, y);
  }

  const GridProblem& problem() const { return problem_; }
  GridOperator& matrix() { return *matrix_; }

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
