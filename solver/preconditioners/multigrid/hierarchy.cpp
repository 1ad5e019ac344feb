#include "solver/preconditioners/multigrid/hierarchy.hpp"

#include "solver/linalg/vector_kernels.hpp"
#include "solver/preconditioners/multigrid/geometric_cycle.hpp"
#include "solver/preconditioners/multigrid/level_builder.hpp"
#include "solver/preconditioners/multigrid/tuned/legs.hpp"

namespace graphsolve {
namespace {

template <class Coefficients, int D>
class GeometricHierarchy final : public Hierarchy {
  using T = typename Coefficients::Scalar;
  using Op = LevelOperator<Coefficients, D>;
  static constexpr bool narrows = std::is_same_v<T, float>;

 public:
  explicit GeometricHierarchy(Executor& executor) : executor_(executor) {}

  void plan(const HierarchyPlan& plan, const GridOperator& a) override {
    share_ = a.share();
    shared_.plan(share_, plan.levels, a.dimensions());
    lay_out(plan.levels);
    builder_.plan(plan, a, shared_, levels_);
  }

  void record_refresh(Recorder& rec) const override { builder_.record_refresh(rec, levels_); }
  Gain gain() const override { return builder_.gain(); }

  AnyIntake intake() const override {
    if constexpr (narrows) {
      return NarrowResidual{{}, levels_.front().vectors_in(vectors_.data()).b};
    } else {
      return PassResidual{};
    }
  }

  Preconditioned record_cycle(Recorder& rec, const Layout& layout, View<const double> r,
                              double* rho) const override {
    LevelVectors<T> finest = levels_.front().vectors_in(vectors_.data());
    if constexpr (!narrows) finest.b = const_cast<double*>(r.data);  // The cycle only reads it.
    v_cycle(Steps{{rec, levels_.data(), first_resident_ + 1}, *this, layout, finest, rho});
    return finest.x;
  }

 private:
  /// Each step is a launch, down to the first level that fits a CoarseCycle.
  struct Steps : GeometricSteps<Steps, Op, Recorder> {
    using Shared = GeometricSteps<Steps, Op, Recorder>;
    const GeometricHierarchy& hierarchy;
    const Layout& layout;
    LevelVectors<T> finest;
    double* rho;

    LevelVectors<T> vectors_of(int l) const {
      return l == 0 ? finest : this->levels[l].vectors_in(hierarchy.vectors_.data());
    }
    bool is_shared(int l) const { return l < hierarchy.shared_.count(); }

    LevelVectors<T> parents_of(int l) const {
      if (!is_shared(l) || hierarchy.shared_[l].is_in_place) return vectors_of(l + 1);
      T* both = hierarchy.parents_[l].data();
      return {both, both, nullptr};
    }

    /// Where the way down leaves x.
    T* smoothed(int l) const { return has_up_leg(l) ? vectors_of(l).temporary : vectors_of(l).x; }

    void smooth_down(int l) const {
      if (l == 0 && is_shared(l)) hierarchy.share_->all_ghosts.record(this->launcher, finest.b);
      if (!hierarchy.has_legs(l)) Shared::smooth_down(l);
    }
    void restrict_residual(int l) const {
      if (hierarchy.has_legs(l)) {
        run_leg(l, DownLeg<Op>{this->levels[l], vectors_of(l).b, smoothed(l), parents_of(l).b});
      } else {
        Shared::restrict_residual(l);
      }
      if (!is_shared(l)) return;
      hierarchy.shared_[l].down.record(this->launcher, parents_of(l).b, vectors_of(l + 1).b);
      if (!is_shared(l + 1)) this->launcher.beside(*layout.network(), [&] { fill_ghosts_of_x(); });
    }

    /// The way up needs these ghosts, and the gathered levels hide their messages.
    void fill_ghosts_of_x() const {
      for (int l = 1; is_shared(l); ++l) hierarchy.shared_[l].ghosts.record(this->launcher, smoothed(l));
    }
    void smooth_up(int l) const {
      const LevelVectors<T> v = vectors_of(l);
      if (is_shared(l)) {
        this->launcher.join();
        hierarchy.shared_[l].up.record(this->launcher, vectors_of(l + 1).x, parents_of(l).x);
      }
      if (!has_up_leg(l)) {
        Shared::smooth_up(l);
      } else if (l == 0) {
        double* dot = is_shared(l) ? hierarchy.own_dot_.data() : rho;
        run_leg(l, UpLeg<Op, true>{this->levels[l], v.b, v.temporary, parents_of(l).x, v.x, dot,
                                   is_shared(l) ? layout.own_box() : Selection()});
        if (is_shared(l)) this->launcher.sum_over(layout.network(), 1, AddUp{dot, rho});
      } else {
        run_leg(l, UpLeg<Op, false>{this->levels[l], v.b, v.temporary, parents_of(l).x, v.x, nullptr});
      }
    }
    /// A leg's sum depends on its order, so a reproducible cycle ends with the shared kernels.
    bool has_up_leg(int l) const {
      return hierarchy.has_legs(l) && (l > 0 || !this->launcher.is_reproducible());
    }
    template <class Leg>
    void run_leg(int l, const Leg& leg) const {
      if constexpr (narrows) this->launcher.run(this->levels[l].extent(), leg);
    }
    void solve_coarsest() const { this->launcher.run(hierarchy.coarse_cycle()); }
    void last_sweep(int l, const Sweep<Op>& sweep) const {
      if (l == 0) {
        if (is_shared(l)) this->launcher.run(this->levels[l].extent(), sweep, hierarchy.share_->ghosts);
        layout.read_neighbours(this->launcher, SweepAndDot<Op>{sweep, rho});
      } else {
        this->launcher.run(this->levels[l].extent(), sweep);
      }
    }
  };

  bool has_legs(int l) const { return narrows && executor_.is_gpu() && suits_legs(levels_[l]); }

  void lay_out(const std::vector<LevelPlan>& plans) {
    levels_.assign(plans.size(), {});
    for (std::size_t l = 0; l < plans.size(); ++l) {
      Level<Op>& level = levels_[l];
      level.op.stencil.lattice = shared_.lattice(plans, l);
      if (l + 1 < plans.size()) {
        const auto& halves = plans[l].halves;
        level.parentage = {
            level.op.stencil.lattice.cells, shared_.parents(plans, l), {halves[0], halves[1], halves[2]}};
      }
    }
    first_resident_ = find_first_resident();
    Count total = 0;
    for (Level<Op>& level : std::span(levels_).first(first_resident_ + 1)) {
      level.padded_cells = padded(level.extent().cells());
      level.offset = std::exchange(total, total + 3 * level.padded_cells);
    }
    vectors_.ensure_size(executor_, total);
    own_dot_.ensure_size(executor_, share_ != nullptr ? 1 : 0);
    parents_.resize(shared_.count());
    for (int l = 0; l < shared_.count(); ++l)
      parents_[l].ensure_size(executor_,
                              shared_[l].is_in_place ? 0 : levels_[l].parentage.coarse.extent().cells());
  }

  /// The first level of the CoarseCycle is never the finest, which ends in a reduction, nor one that is shared.
  int find_first_resident() const {
    const auto count = static_cast<int>(levels_.size());
    int first = count - 1;
    for (Count lower_cells = 1;
         first > std::max(1, shared_.count()) && count - first < CoarseCycle<Op>::max_levels; --first) {
      const Count cells = levels_[first - 1].extent().cells();
      if (std::max(cells, lower_cells) > CoarseCycle<Op>::max_cells) break;
      lower_cells += cells;
    }
    return first;
  }

  CoarseCycle<Op> coarse_cycle() const {
    const LevelVectors<T> top = levels_[first_resident_].vectors_in(vectors_.data());
    CoarseCycle<Op> cycle{top.b, top.x, static_cast<int>(levels_.size()) - first_resident_, {}};
    Count total = 0;
    for (int l = 0; l < cycle.level_count; ++l) {
      Level<Op>& level = cycle.levels.at(l) = levels_[first_resident_ + l];
      level.padded_cells = level.extent().cells();
      level.offset = std::exchange(total, total + 3 * level.padded_cells);
    }
    return cycle;
  }

  Executor& executor_;
  std::vector<Level<Op>> levels_;
  int first_resident_ = 0;
  Buffer<T> vectors_;
  const GridShare* share_ = nullptr;
  SharedLevels shared_;
  /// Each shared level restricts into one of these, unless it works in place.
  std::vector<Buffer<T>> parents_;
  /// This rank's part of r·z. It cannot go into ρ, which a sum that is still waiting may read.
  Buffer<double> own_dot_;
  LevelBuilder<Coefficients, D> builder_;
};

}  // namespace

template <class T>
std::unique_ptr<Hierarchy> make_hierarchy(Executor& executor, int dimensions, bool stored_coefficients) {
  const auto make = [&]<class Coefficients>(const Coefficients& /*kind*/) -> std::unique_ptr<Hierarchy> {
    if (dimensions == 3) return std::make_unique<GeometricHierarchy<Coefficients, 3>>(executor);
    return std::make_unique<GeometricHierarchy<Coefficients, 2>>(executor);
  };
  return stored_coefficients ? make(StoredCoefficients<T>{}) : make(ConstantCoefficients<T>{});
}

template std::unique_ptr<Hierarchy> make_hierarchy<float>(Executor&, int, bool);
template std::unique_ptr<Hierarchy> make_hierarchy<double>(Executor&, int, bool);

}  // namespace graphsolve
