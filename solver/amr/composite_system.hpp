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
class CompositeSystem final : public DiscreteSystem, public RowOperator {
 public:
  CompositeSystem(Executor& executor, Forest& forest, GridProblem problem, double t = 0);

  /// Evaluates the coefficients afresh if the forest has changed. Nothing else may be used until then.
  void follow_mesh();

  bool set_time(double t) override;
  void set_shift(double shift) override;
  void compute_rhs(View<double> b) override;
  const LinearOperator& linear_operator() const override { return *this; }
  void record_unshifted(Recorder& rec, View<const double> x, View<double> y) const override;

  /// Samples the fields on the present mesh, at the present time.
  void plan();
  /// Derives the faces and the root grid's coefficients from the samples.
  void record_refresh(Recorder& rec, Verdict* verdict) const override;
  /// The estimate is for the root grid, before the mesh has grown.
  static double bytes(const GridShape& shape);
  bool can_refresh() const override { return true; }

  const GridProblem& problem() const { return problem_; }
  ForestFields& fields() { return fields_; }
  Forest& forest() const { return forest_; }
  CompositeRows rows() const;
  /// The same operator on the root grid, with its coefficients averaged from the leaves.
  const GridOperator& root() const { return *root_; }

 private:
  void record_means(Recorder& rec) const;
  void sample_faces(GridCoefficients& root);
  void sample_reaction(GridCoefficients& root);

  Forest& forest_;
  GridProblem problem_;
  ForestFields fields_;
  double t_;
  double shift_ = 0;
  Index sampled_generation_ = 0;
  CompositeRows rows_{};
  Buffer<double> faces_, cell_reaction_;
  std::array<Buffer<double>, 3> centre_diffusion_, root_faces_;
  Buffer<double> root_reaction_;
  std::unique_ptr<GridOperator> root_;
};

}  // namespace graphsolve
