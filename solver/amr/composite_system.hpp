#pragma once

#include "solver/amr/block_sampler.hpp"
#include "solver/fields/discrete_system.hpp"
#include "solver/operators/grid/grid_operator.hpp"

namespace graphsolve {

/// A problem's fields, ready to be evaluated on a forest.
struct ForestFields {
  std::vector<BlockSampler> diffusion;
  BlockSampler reaction, source;
  std::vector<std::pair<Side, BlockSampler>> wall_values;

  ForestFields(Executor& executor, const Forest& forest, const GridProblem& problem);

  BlockSampler& diffusion_along(int axis) { return diffusion.at(diffusion.size() == 1 ? 0 : axis); }
};

/// A grid problem, discretised on the leaves of a forest.
class CompositeSystem final : public DiscreteSystem {
 public:
  CompositeSystem(Executor& executor, Forest& forest, GridProblem problem, double t = 0);

  /// Evaluates the coefficients afresh if the forest has changed. Nothing else may be used until then.
  void follow_mesh();

  bool set_time(double t) override;
  void set_shift(double shift) override;
  void compute_rhs(View<double> b) override;
  const LinearOperator& linear_operator() const override { return *operator_; }
  std::unique_ptr<LinearOperator> unshifted() const override { return make_operator(0); }

  const GridProblem& problem() const { return problem_; }
  ForestFields& fields() { return fields_; }
  Forest& forest() const { return forest_; }
  CompositeRows rows() const { return shifted_rows(shift_); }
  /// The same operator on the root grid, with its coefficients averaged from the leaves.
  const GridOperator& root() const { return *root_; }

 private:
  void sample_coefficients();
  void sample_faces(GridCoefficients& root);
  void sample_reaction(GridCoefficients& root);
  CompositeRows shifted_rows(double shift) const;
  std::unique_ptr<LinearOperator> make_operator(double shift) const;

  Executor& executor_;
  Forest& forest_;
  GridProblem problem_;
  ForestFields fields_;
  double t_;
  double shift_ = 0;
  Index sampled_generation_ = 0;
  CompositeRows rows_{};
  Buffer<double> faces_, centre_diffusion_, cell_reaction_;
  std::array<Buffer<double>, 3> root_faces_;
  Buffer<double> root_reaction_;
  std::unique_ptr<GridOperator> root_;
  std::unique_ptr<LinearOperator> operator_;
};

}  // namespace graphsolve
