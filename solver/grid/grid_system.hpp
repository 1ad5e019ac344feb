#pragma once

#include "solver/grid/field_sampler.hpp"
#include "solver/grid/grid_operator.hpp"

namespace graphsolve {

/// A grid problem, discretised: its matrix and its right-hand side at any time.
class GridSystem {
 public:
  GridSystem(Executor& executor, GridProblem problem, double t = 0);

  /// Another problem on the same grid. Arrays are reused.
  void set_problem(GridProblem problem, double t = 0);

  /// Moves to time t, and says whether the matrix changed.
  bool set_time(double t);

  /// The source plus the boundary terms.
  void compute_rhs(View<double> b);

  const GridProblem& problem() const { return problem_; }
  GridOperator& matrix() { return *matrix_; }

 private:
  void sample_coefficients();
  Wall wall_at(Side side) const;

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
