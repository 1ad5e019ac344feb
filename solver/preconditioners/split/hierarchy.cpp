#include "solver/preconditioners/split/hierarchy.hpp"

#include <bit>

#include "solver/linalg/vector_kernels.hpp"
#include "solver/preconditioners/multigrid/coarsening.hpp"
#include "solver/preconditioners/split/coarse_level.hpp"
#include "solver/preconditioners/split/finest_kernels.hpp"

namespace graphsolve {
namespace {

/// The room that each coarse level keeps whatever its plan needs, so that bubbles may come later. It shrinks
/// as the levels of a dense swarm do.
std::vector<Count> least_rooms(const Grid& grid) {
  const auto axes = std::ranges::count_if(grid.cells.counts, [](Count cells) { return cells > 2; });
  const double shrink = std::array{1.6, 1.6, 2.7, 5.0}.at(axes);
  std::vector<Count> rooms;
  for (auto room = static_cast<double>(grid.cells.cells()); rooms.empty() || rooms.back() > 1;) {
    room /= rooms.empty() || rooms.back() > ResidentLevels<float>::most_nodes ? shrink : std::max(shrink, 2.0);
    rooms.push_back(static_cast<Count>(std::ceil(room)));
  }
  return rooms;
}

template <class T>
class Levels final : public SplitHierarchy {
 public:
  explicit Levels(Executor& executor) : executor_(executor), scalars_(executor, 1) {}

  void plan(const StencilOperator& a) override {
    const bool is_same_grid = !coarse_.empty() && a.grid().cells == cells_.lattice.extent();
    plan_finest(a);
    if (is_same_grid) {
      run_now(executor_, [&](Recorder& rec) { record_refresh(rec); });
      if (all_fits()) return;
    }
    plan_coarse_levels();
  }

  void record_refresh(Recorder& rec) const override {
    record_finest(rec);
    for (std::size_t l = 0; l < coarse_.size(); ++l) {
      if (l == 0) {
        coarse_[l].record_refresh(rec, finest(), sum_);
      } else {
        coarse_[l].record_refresh(rec, coarse_[l - 1].as_fine(), sum_);
      }
    }
  }

  AnyIntake intake() const override {
    if constexpr (std::is_same_v<T, float>) {
      return NarrowResidual{{}, b_.data(), cells_.weights};
    } else {
      return ScaleResidual{cells_.weights != nullptr ? cells_.weights : ones_.data(), b_.data()};
    }
  }

  Preconditioned record_cycle(Recorder& rec, double* rho) const override {
    if (a_->dimensions() == 3) {
      record_from_finest<3>(rec, rho);
    } else {
      record_from_finest<2>(rec, rho);
    }
    return x_.data();
  }

  Gain gain() const override { return {1, &scalars_.data()->scale}; }

 private:
  using Steps = NodeSteps<T, Recorder>;

  void plan_finest(const StencilOperator& a) {
    a_ = &a;
    const Count size = a.size();
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    cells_ = {a.layout().lattice, a.stored().value(), a.weights()};
    for (int axis = 0; axis < 3; ++axis)
      faces_.at(axis).ensure_size(executor_, axis < a.dimensions() ? cells_.lattice.faces(axis).cells() : 0);
    sinks_.ensure_size(executor_,
                       cells_.source.cell_reaction != nullptr || cells_.source.reaction > 0 ? size : 0);
    for (Buffer<T>* vector : {&inverse_diagonal_, &b_, &x_, &temporary_})
      vector->ensure_size(executor_, size + 1);
    ones_.ensure_size(executor_, std::is_same_v<T, double> && cells_.weights == nullptr ? size : 0);
    if (ones_.size() != 0) run_now(executor_, size, Fill{ones_.view(), 1});
    const std::array<double, 2> weights = RoughWaves{1.0 / 3, 2}.two_weights();
    weights_ = {static_cast<T>(weights[0]), static_cast<T>(weights[1])};
  }

  void record_finest(Recorder& rec) const {
    const Layout& layout = a_->layout();
    layout.reduce(rec, FindSplitScale<T>{cells_, weights_, scalars_.data()});
    layout.run(rec, ScaleCells<T>{cells_,
                                  scalars_.data(),
                                  {faces_[0].data(), faces_[1].data(), faces_[2].data()},
                                  sinks_.data(),
                                  inverse_diagonal_.data()});
  }

  FineLevel<CellGraph<T>> finest() const {
    return {{cells_.lattice, {{faces_[0].data(), faces_[1].data(), faces_[2].data()}, sinks_.data()}},
            static_cast<Index>(a_->size()),
            {b_.data(), x_.data(), temporary_.data()},
            cells_.lattice.cells};
  }

  bool all_fits() const {
    const auto fits = [](const CoarseLevel<T>& level) {
      const NodeCounts counts = level.counts();
      return counts.is_crowded == 0 && counts.nodes == counts.numbered;
    };
    return std::ranges::all_of(coarse_, fits) && coarse_.back().counts().nodes <= 1;
  }

  void plan_coarse_levels() {
    // Each level has at most half the nodes of the one before, but for the first.
    constexpr std::size_t most_levels = 48;
    coarse_.clear();
    std::vector<CoarseLevel<T>> levels;
    sum_ = PrefixSum(executor_, a_->size() + 1);
    run_now(executor_, [&](Recorder& rec) { record_finest(rec); });
    const std::vector<Count> rooms = least_rooms(a_->grid());
    levels.emplace_back(executor_, finest(), sum_, rooms[0]);
    while (levels.size() < rooms.size() || (levels.back().room() > 1 && levels.size() < most_levels)) {
      const FineLevel<CoarseGraph<T>> fine = levels.back().as_fine();
      levels.emplace_back(executor_, fine, sum_, levels.size() < rooms.size() ? rooms[levels.size()] : 0);
    }
    coarse_ = std::move(levels);
    plan_cycle();
  }

  void plan_cycle() {
    const auto count = static_cast<int>(coarse_.size());
    views_.clear();
    Count finer = a_->size();
    for (const CoarseLevel<T>& level : coarse_) {
      // A node's children are shared out among about as many threads.
      constexpr Count most_lanes = 8;
      const Count nodes = level.counts().nodes;
      const Count children = nodes > 0 ? (std::exchange(finer, nodes) + nodes - 1) / nodes : most_lanes;
      views_.push_back(
          level.view(static_cast<int>(std::bit_ceil<std::size_t>(std::min(children, most_lanes)))));
    }
    first_small_ = count - 1;
    while (first_small_ > 0 && count - first_small_ < ResidentLevels<T>::most_levels &&
           coarse_[first_small_ - 1].room() <= ResidentLevels<T>::most_nodes)
      --first_small_;
    choose_k_cycles();
  }

  /// Each doubles the visits to the levels below it, so there are few, and the work must shrink between them.
  void choose_k_cycles() {
    constexpr double least_shrink = 2.5;
    has_k_cycle_.assign(coarse_.size(), false);
    int left = 5;
    auto finer = static_cast<double>(a_->size());
    for (int l = 0; l <= first_small_ && left > 0; ++l) {
      if (coarse_[l].room() * least_shrink > finer) continue;
      finer = coarse_[l].room();
      has_k_cycle_[l] = true;
      --left;
    }
  }

  template <int D>
  void record_from_finest(Recorder& rec, double* rho) const {
    using Op = LevelOperator<StoredCoefficients<T>, D>;
    const Op op{
        {cells_.lattice, finest().graph.coefficients}, {inverse_diagonal_.data()}, weights_, scalars_.data()};
    const Layout& layout = a_->layout();
    const NodeLevel<T>& next = views_.front();
    layout.read_neighbours(rec, SmoothFromZero<Op>{{op}, b_.data(), x_.data()});
    rec.run(
        next.room,
        RestrictToParents<CellResiduals<Op>>{
            next.lanes, {op.stencil, b_.data(), x_.data()}, next.families, next.graph.counts, next.vectors.b});
    record_solve(rec, 0);
    layout.read_neighbours(rec,
                           CorrectCells<Op>{{op}, next.correction(), b_.data(), x_.data(), temporary_.data()});
    layout.read_neighbours(rec, SweepAndDot<Op>{{{op}, b_.data(), temporary_.data(), x_.data()}, rho});
  }

  /// Leaves an approximate solution for a coarse level's b in its x.
  void record_solve(Recorder& rec, int l) const {
    const KStep<T> step = coarse_[l].k_step();
    if (!has_k_cycle_[l]) {
      record_one_cycle(rec, l, step.x);
      return;
    }
    const Index room = coarse_[l].room();
    record_one_cycle(rec, l, step.c);
    rec.run(room, MeasureFirstStep<T>{step, 0.25});
    rec.only_if(&step.scalars->goes_on, [&] {
      rec.run(room, TakeFirstStep<T>{step});
      record_one_cycle(rec, l, step.x);
      rec.run(room, MeasureSecondStep<T>{step});
    });
    rec.run(room, CombineSteps<T>{step});
  }

  void record_one_cycle(Recorder& rec, int l, T* result) const {
    if (l == first_small_) {
      ResidentLevels<T> small{{}, static_cast<int>(views_.size()) - l, weights_};
      std::copy(views_.begin() + l, views_.end(), small.levels.begin());
      small.levels.front().vectors.x = result;
      rec.run(small);
      return;
    }
    const Steps steps{rec, views_.data(), static_cast<int>(views_.size()), weights_};
    steps.smooth_down(l);
    steps.restrict_residual(l);
    record_solve(rec, l + 1);
    steps.smooth_up(l, result);
  }

  Executor& executor_;
  const StencilOperator* a_ = nullptr;
  DefiniteCells cells_{};
  /// Of the two sweeps, on every level.
  std::array<T, 2> weights_{};
  Buffer<LevelScalars<T>> scalars_;
  std::array<Buffer<T>, 3> faces_;
  Buffer<T> sinks_, inverse_diagonal_, b_, x_, temporary_;
  /// They stand in for the weights of equal cells.
  Buffer<double> ones_;
  PrefixSum sum_;
  std::vector<CoarseLevel<T>> coarse_;
  std::vector<NodeLevel<T>> views_;
  std::vector<bool> has_k_cycle_;
  int first_small_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<SplitHierarchy> make_split_hierarchy(Executor& executor) {
  return std::make_unique<Levels<T>>(executor);
}

template std::unique_ptr<SplitHierarchy> make_split_hierarchy<float>(Executor&);
template std::unique_ptr<SplitHierarchy> make_split_hierarchy<double>(Executor&);

double split_hierarchy_bytes(const GridShape& shape, std::size_t value_bytes) {
  auto finer = static_cast<double>(shape.grid.cells.cells());
  double bytes =
      finer * static_cast<double>(value_bytes) * (shape.grid.dimensions + (shape.has_cell_reaction ? 5 : 4));
  for (const Count room : least_rooms(shape.grid)) {
    bytes += CoarseLevel<float>::bytes(static_cast<double>(room), finer, value_bytes);
    finer = static_cast<double>(room);
  }
  return bytes;
}

}  // namespace graphsolve
