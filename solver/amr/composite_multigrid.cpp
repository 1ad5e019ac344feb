#include "solver/amr/composite_multigrid.hpp"

#include "solver/amr/cycle_kernels.hpp"
#include "solver/preconditioners/multigrid/v_cycle.hpp"

namespace graphsolve {
namespace {

LevelPlan refined(LevelPlan plan, int dimensions, int level) {
  for (int a = 0; a < dimensions; ++a) {
    UniformAxis& axis = plan.axes.at(a);
    axis.width = axis.last_width = std::ldexp(axis.width, -level);
    plan.halves.at(a) = true;
  }
  return plan;
}

/// Blocks halve every axis, strong or weak, which leaves more to the smoother. Equal axes take two sweeps.
/// The count is even, so that the last sweep ends in x.
int sweeps_for(const LevelPlan& plan) {
  constexpr double spread_for_two_sweeps = 6.5;
  constexpr double most_pairs = 64;
  const RoughWaves waves = plan.rough_waves(0, false);
  const double pairs = std::ceil(std::sqrt(waves.highest / waves.lowest / spread_for_two_sweeps));
  return 2 * static_cast<int>(pairs < most_pairs ? pairs : most_pairs);
}

}  // namespace

struct CompositeMultigrid::Steps {
  const CompositeMultigrid& cycle;
  Recorder& rec;
  const double* r;
  double* b = cycle.b_.data();
  double* x = cycle.x_.data();
  double* temporary = cycle.temporary_.data();

  int count() const { return static_cast<int>(cycle.levels_.size()); }

  /// Gives a level its right-hand side, and does the first sweep with it.
  void enter(int l) const {
    const LevelResidual residual{kernel(l), r, b, x};
    if (l + 1 < count()) {
      run(l, RestrictAndSweep{residual, weights(l)[0], temporary});
    } else {
      run(l, RestrictToRoot{residual, cycle.root_b_.view()});
    }
  }
  void smooth_down(int l) const { sweep_on(l, nullptr); }
  void restrict_residual(int l) const { enter(l + 1); }
  void solve_coarsest() const {
    const ScaledVector z = cycle.root_->record_nested(rec, cycle.root_b_.view());
    run(count() - 1, ScatterRoot{cycle.rows_.mesh, z, x});
  }
  void smooth_up(int l) const {
    run(l, SweepLevel<true>{kernel(l), weights(l)[0], b, x, x, temporary});
    sweep_on(l, x);
  }
  /// The sweeps after the first, which left its result in `temporary`. The last leaves it in x.
  void sweep_on(int l, const double* coarse) const {
    std::array vectors{temporary, x};
    for (const double weight : std::span(weights(l)).subspan(1)) {
      run(l, SweepLevel<false>{kernel(l), weight, b, vectors[0], coarse, vectors[1]});
      std::swap(vectors[0], vectors[1]);
    }
  }

  BlockLevelKernel kernel(int l) const { return {cycle.rows_, cycle.levels_.at(l).blocks}; }
  const std::vector<double>& weights(int l) const { return cycle.levels_.at(l).weights; }
  template <class K>
  void run(int l, const K& work) const {
    rec.run(cycle.levels_.at(l).blocks.extent(), work);
  }
};

CompositeMultigrid::CompositeMultigrid(Executor& executor, std::unique_ptr<Preconditioner> root)
    : Preconditioner(executor),
      root_(root ? std::move(root) : std::make_unique<GeometricMultigrid>(executor)) {}

void CompositeMultigrid::make_plan(const Options& options) {
  const auto& system = dynamic_cast<const CompositeSystem&>(a());
  const Forest& forest = system.forest();
  rows_ = system.rows();
  for (Buffer<double>* vector : {&b_, &x_, &temporary_}) layout().fit(executor(), *vector);
  root_b_.ensure_size(executor(), rows_.mesh.root.cells.cells());
  Options on_root = options;
  on_root.precision = Precision::full;
  root_->plan(system.root(), on_root);

  const auto* geometric = dynamic_cast<const GeometricMultigrid*>(root_.get());
  const HierarchyPlan root = geometric != nullptr ? geometric->hierarchy_plan() : plan_hierarchy(system.root());
  const bool uniform = system.problem().has_uniform_coefficients();
  levels_.clear();
  for (int level = forest.most_levels() - 1; level >= 0; --level) {
    const LevelPlan plan = refined(root.levels.front(), rows_.mesh.dimensions(), level);
    levels_.push_back(
        {forest.level(level), plan.rough_waves(root.reaction, uniform).sweep_weights(sweeps_for(plan))});
  }
}

Preconditioned CompositeMultigrid::record_fused(Recorder& rec, View<const double> r, double* rho) const {
  const Steps steps{*this, rec, r.data};
  steps.enter(0);
  v_cycle(steps);
  layout().reduce(rec, KeepLeavesAndDot{rows_.weights, r, x_.view(), rho});
  return x_.data();
}

}  // namespace graphsolve
