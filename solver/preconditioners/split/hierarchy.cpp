#include "solver/preconditioners/split/hierarchy.hpp"

#include "solver/linalg/vector_kernels.hpp"
#include "solver/preconditioners/gathering.hpp"
#include "solver/preconditioners/split/finest_kernels.hpp"
#include "solver/preconditioners/split/legs.hpp"
#include "solver/preconditioners/split/node_cycle.hpp"

namespace graphsolve {
namespace {

/// The room that each coarse level keeps whatever its plan needs, so that bubbles may come later. It shrinks
/// as the levels of a dense swarm do.
std::vector<Count> least_rooms(const Grid& grid) {
  const auto axes = std::ranges::count_if(grid.cells.counts, [](Count cells) { return cells > 2; });
  const double shrink = std::array{1.6, 1.6, 2.7, 5.0}.at(axes);
  constexpr Count small_room = 4096;
  std::vector<Count> rooms;
  for (auto room = static_cast<double>(grid.cells.cells()); rooms.empty() || rooms.back() > 1;) {
    room /= rooms.empty() || rooms.back() > small_room ? shrink : std::max(shrink, 2.0);
    rooms.push_back(static_cast<Count>(std::ceil(room)));
  }
  return rooms;
}

/// The places of one array of CompactCoefficients.
Extent compact_extent(const Grid& grid) {
  return {(grid.cells[0] / 2 + 1) * 2, grid.cells[1] + 1, grid.dimensions == 3 ? grid.cells[2] + 1 : 1};
}

/// The faces along each axis, the sinks and the inverse diagonal. A leg reads up to two rows beyond them.
Count compact_places(const Grid& grid) {
  const Extent extent = compact_extent(grid);
  return (std::max(grid.dimensions, 2) + 2) * extent.cells() + 2 * extent[0];
}

template <class T>
class Levels final : public SplitHierarchy {
 public:
  explicit Levels(Executor& executor) : executor_(executor), scale_(executor, 1) {}

  void plan(const StencilOperator& a, bool reproducible) override {
    const Lattice& lattice = a.layout().lattice;
    const bool is_tiled = reproducible || a.share() != nullptr;
    const bool is_same_grid = is_planned_ && !is_tiled && coarse_.tiled.empty() &&
                              a.grid().dimensions == dimensions_ && lattice.cells == cells_.lattice.cells &&
                              lattice.wrap == cells_.lattice.wrap;
    is_planned_ = false;
    plan_source(a);
    if (is_same_grid) {
      run_now(executor_, [&](Recorder& rec) { record_refresh(rec); });
    } else {
      plan_finest();
    }
    if (!is_same_grid || !all_fits())
      plan_coarse_levels(is_tiled ? most_gathered_nodes(executor_.is_gpu() && !reproducible) : 0);
    is_planned_ = true;
  }

  void record_refresh(Recorder& rec) const override {
    record_finest(rec);
    for (int l = 0; l < coarse_.count(); ++l) {
      if (l == 0) {
        coarse_.built(l).record_refresh(rec, cell_grouping_, sum_);
      } else {
        coarse_.built(l).record_refresh(rec, coarse_.groupings[l - 1], sum_);
      }
      if (coarse_.is_tiled(l)) coarse_.tiled[l].record_refresh(rec);
    }
    node_cycle_.record_refresh(rec);
  }

  AnyIntake intake() const override {
    if constexpr (std::is_same_v<T, float>) {
      return NarrowResidual{
          {}, b_.data(), a_->layout().runtime_weights().blocks.are_ones ? nullptr : cells_.weights};
    } else {
      return ScaleResidual{cells_.weights != nullptr ? cells_.weights : ones_.data(), b_.data()};
    }
  }

  Preconditioned record_cycle(Recorder& rec, double* rho, Recurrence* recurrence) const override {
    const CycleOutcome<T> outcome{last_b_.data(), rho, recurrence};
    if (dimensions_ == 3) {
      record_from_finest<3>(rec, outcome);
    } else {
      record_from_finest<2>(rec, outcome);
    }
    return z_.data();
  }

  Gain gain() const override { return {1, scale_.data()}; }

  static double bytes(const Grid& grid) {
    // A block has at least two cells, but for the last, and takes eight bytes.
    double bytes = static_cast<double>(grid.cells.cells()) * (4.0 * sizeof(T) + (8 >> grid.dimensions)) +
                   static_cast<double>(compact_places(grid)) * sizeof(Stored<T>);
    const std::vector<Count> rooms = least_rooms(grid);
    for (const Count room : rooms) bytes += static_cast<double>(room) * CoarseLevel<T>::bytes_a_node();
    const Count table_room = rooms.at(NodeCycle<T>::find_table_level(grid.cells.cells(), rooms));
    return bytes + vector_bytes(1, table_room * table_room);
  }

 private:
  void plan_source(const StencilOperator& a) {
    a_ = &a;
    dimensions_ = a.grid().dimensions;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    cells_ = {a.layout().lattice, a.stored().value(), a.weights()};
    ones_.ensure_size(executor_, std::is_same_v<T, double> && cells_.weights == nullptr ? a.size() : 0);
    if (ones_.size() != 0) run_now(executor_, a.size(), Fill{ones_.view(), 1});
  }

  void plan_finest() {
    const Grid stored{dimensions_, cells_.lattice.extent()};
    const Extent extent = compact_extent(stored);
    if (extent.cells() > max_kernel_cells) throw InputError("this grid has too many faces for split multigrid");
    coefficients_.ensure_size(executor_, compact_places(stored));
    for (Buffer<T>* vector : {&b_, &x_, &z_, &last_b_}) vector->ensure_size(executor_, a_->size());
    clear(coefficients_);
    clear(last_b_);
    const auto array = [&](int n) { return coefficients_.data() + n * extent.cells(); };
    rows_ = {{{1, static_cast<Index>(extent[0]), static_cast<Index>(extent[0] * extent[1])},
              {array(2), array(3), dimensions_ == 3 ? array(4) : nullptr},
              array(1)},
             array(0)};
    const Spans spans = a_->share() != nullptr ? a_->share()->placement().spans : Spans();
    cell_grouping_.plan(executor_,
                        {cells_.lattice, rows_.layout, spans, CellPacking::for_grid(a_->grid().cells)},
                        {b_.data(), x_.data(), z_.data()});
  }

  /// The buffer's bytes must be whole words.
  template <class Value>
  void clear(const Buffer<Value>& buffer) const {
    const auto words = static_cast<Count>(buffer.bytes() / sizeof(Index));
    for (Count done = 0; done < words; done += max_kernel_cells) {
      run_now(executor_, std::min(words - done, max_kernel_cells),
              FillIndices{reinterpret_cast<Index*>(buffer.data()) + done, 0});
    }
  }

  void record_finest(Recorder& rec) const {
    const Layout& layout = a_->layout();
    layout.reduce(rec, FindSplitScale{cells_, scale_.data()});
    rec.run(cells_.lattice.extent(), ScaleCells<T>{cells_, scale_.data(), rows_});
  }

  bool all_fits() const {
    const auto fits = [](const CoarseLevel<T>& level) {
      const NodeCounts counts = level.counts();
      return counts.is_crowded == 0 && counts.nodes == counts.numbered;
    };
    return std::ranges::all_of(coarse_.whole, fits) && coarse_.whole.back().counts().nodes <= 1;
  }

  /// With `most_gathered` above zero the first levels are tiled.
  void plan_coarse_levels(Count most_gathered) {
    // Each level has at most half the nodes of the one before, but for the first.
    constexpr int most_levels = 48;
    node_cycle_ = {};
    coarse_ = {};
    sum_ = PrefixSum(executor_, a_->size() + 1);
    run_now(executor_, [&](Recorder& rec) { record_finest(rec); });
    const std::vector<Count> rooms = least_rooms(a_->grid());
    const auto least_room = [&] { return coarse_.count() < std::ssize(rooms) ? rooms[coarse_.count()] : 0; };
    if (most_gathered == 0) {
      coarse_.whole.emplace_back(executor_, cell_grouping_, sum_, rooms[0]);
    } else {
      add_tiled_level(finest_map(), cell_grouping_, {cell_grouping_.blocks().firsts}, rooms[0], most_gathered);
    }
    while (most_gathered != 0 && !coarse_.tiled.back().is_gathered()) {
      const TiledLevel<T>& fine = coarse_.tiled.back();
      add_tiled_level(fine.map(), group_last_level(coarse_.count() + 1),
                      {nullptr, fine.map().own().lattice, fine.tile_offsets()}, least_room(), most_gathered);
    }
    while (coarse_.count() < std::ssize(rooms) ||
           (coarse_.stored(coarse_.count() - 1).room() > 1 && coarse_.count() < most_levels))
      coarse_.whole.emplace_back(executor_, group_last_level(0), sum_, least_room());
    node_cycle_ = {executor_, a_->layout().global_size(), coarse_};
    run_now(executor_, [&](Recorder& rec) { node_cycle_.record_refresh(rec); });
  }

  TileMap finest_map() const {
    if (const GridShare* share = a_->share()) return {share->partition, share->placements};
    Partition alone = Partition::split(a_->grid().cells, 1, 0);
    for (int axis = 0; axis < 3; ++axis) alone.periodic.at(axis) = cells_.lattice.wraps(axis);
    return {alone, alone.copies()};
  }

  NodeGrouping<T>& group_last_level(int tile_halvings) {
    const CoarseLevel<T>& fine = coarse_.stored(coarse_.count() - 1);
    return coarse_.groupings.emplace_back(executor_, fine.graph(), fine.room(), fine.vectors(),
                                          cell_grouping_.fine().packing, tile_halvings);
  }

  template <class Grouping>
  void add_tiled_level(const TileMap& fine, Grouping& grouping, TileSource source, Count least_room,
                       Count most_gathered) {
    const Count own_room =
        share_of_room(least_room, tiles_over(fine.own().lattice.extent()), tiles_over(fine.owners.cells));
    CoarseLevel<T> built(executor_, grouping, sum_, own_room,
                         {a_->layout().network(), std::max<Count>(least_room, 1), a_->layout().scratch()});
    if constexpr (std::is_same_v<Grouping, NodeGrouping<T>>) source.families = grouping.families();
    TiledLevel<T> level(executor_, fine, std::move(built), source, least_room, most_gathered);
    largest_room_ =
        std::max<Count>({coarse_.tiled.empty() ? a_->size() : largest_room_, level.stored().room()});
    sum_ = PrefixSum(executor_, largest_room_ + 1);
    coarse_.tiled.push_back(std::move(level));
  }

  template <int D>
  void record_from_finest(Recorder& rec, const CycleOutcome<T>& outcome) const {
    using Op = FinestOperator<T, D>;
    const Op op{{cells_.lattice, rows_.layout}, rows_, split_weights<T>(), nullptr};
    const Layout& layout = a_->layout();
    const Blocks blocks = cell_grouping_.blocks();
    const CoarseLevel<T>& next = coarse_.built(0);
    const BlockTransfer<T> down{blocks, next.graph().counts, next.vectors().b};
    const BlockTransfer<T> up{blocks, next.graph().counts, next.vectors().x};
    const MeasureCycle<T> measure{outcome, b_.data(), z_.data()};
    const Extent cells = cells_.lattice.extent();
    if (a_->share() != nullptr) a_->share()->all_ghosts.record(rec, b_.data());
    if constexpr (std::is_same_v<T, float>) {
      if (executor_.is_gpu()) {
        // A leg's sums depend on their order, and would take in the ghosts.
        const bool measures_apart = rec.is_reproducible() || a_->share() != nullptr;
        const CycleOutcome<T> fused =
            measures_apart ? CycleOutcome<T>{outcome.last_b, nullptr, nullptr} : outcome;
        rec.run(cells, SplitLegDown<D>{op, down, b_.data(), x_.data()});
        node_cycle_.record(rec);
        rec.run(cells, SplitLegUp<D>{op, up, b_.data(), x_.data(), z_.data(), fused});
        if (measures_apart) layout.reduce(rec, measure);
        return;
      }
    }
    rec.run(cells, SmoothFromZero<Op>{{op}, b_.data(), x_.data()});
    rec.run(cells, CellResiduals<Op>{{op}, b_.data(), x_.data(), z_.data()});
    rec.run(blocks.lattice.extent(), RestrictBlocks<T>{down, z_.data()});
    node_cycle_.record(rec);
    rec.run(blocks.lattice.extent(), CorrectBlocks<T>{up, x_.data(), z_.data()});
    // A Sweep takes the first weight, and the way up mirrors the way down.
    Op mirrored = op;
    std::swap(mirrored.weights[0], mirrored.weights[1]);
    rec.run(cells, Sweep<Op>{{mirrored}, b_.data(), z_.data(), x_.data()});
    rec.run(cells, Sweep<Op>{{op}, b_.data(), x_.data(), z_.data()});
    layout.reduce(rec, measure);
  }

  Executor& executor_;
  const StencilOperator* a_ = nullptr;
  int dimensions_ = 0;
  bool is_planned_ = false;
  DefiniteCells cells_{};
  /// All levels' equations are multiplied by this power of two.
  Buffer<double> scale_;
  Buffer<Stored<T>> coefficients_;
  InverseDiagonal<CompactCoefficients<T>> rows_{};
  Buffer<T> b_, x_, z_, last_b_;
  /// These ones stand in for the weights of equal cells.
  Buffer<double> ones_;
  PrefixSum sum_;
  CellGrouping<T> cell_grouping_;
  CoarseLevels<T> coarse_;
  /// The largest room among the finest level and the tiled ones.
  Count largest_room_ = 0;
  NodeCycle<T> node_cycle_;
};

}  // namespace

template <class T>
std::unique_ptr<SplitHierarchy> make_split_hierarchy(Executor& executor) {
  return std::make_unique<Levels<T>>(executor);
}

template std::unique_ptr<SplitHierarchy> make_split_hierarchy<float>(Executor&);
template std::unique_ptr<SplitHierarchy> make_split_hierarchy<double>(Executor&);

double split_hierarchy_bytes(const Grid& grid, Precision precision) {
  return precision == Precision::mixed ? Levels<float>::bytes(grid) : Levels<double>::bytes(grid);
}

}  // namespace graphsolve
