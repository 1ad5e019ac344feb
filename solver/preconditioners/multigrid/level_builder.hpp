#pragma once

#include "solver/preconditioners/multigrid/coefficient_kernels.hpp"
#include "solver/preconditioners/multigrid/hierarchy.hpp"
#include "solver/preconditioners/multigrid/shared_levels.hpp"

namespace graphsolve {

/// Keeps arrays on cache-line boundaries within one allocation.
inline Count padded(Count elements) { return (elements + 31) / 32 * 32; }

/// Fills in each level's operator, smoother and transfer weights; one specialisation for each kind of
/// coefficients.
template <class Coefficients, int D>
class LevelBuilder;

/// Each level is discretised anew from its true cell widths. No arrays are needed, and constants cannot change
/// without a new plan, so there is nothing to refresh.
template <class T, int D>
class LevelBuilder<ConstantCoefficients<T>, D> {
 public:
  using Levels = std::vector<Level<LevelOperator<ConstantCoefficients<T>, D>>>;

  void plan(const HierarchyPlan& plan, const GridOperator& matrix, const SharedLevels& shared, Levels& levels) {
    scale_ = plan.levels.front().scale(plan.reaction);
    for (std::size_t l = 0; l < levels.size(); ++l) {
      const LevelPlan geometry = shared.as_stored(plan.levels, l);
      ConstantCoefficients<T>& coefficients = levels[l].op.stencil.coefficients;
      coefficients.reaction = static_cast<T>(scale_ * plan.reaction);
      for (int a = 0; a < 3; ++a) {
        coefficients.axes[a] = geometry.axes[a].couplings<T>(scale_);
        if (geometry.halves[a])
          levels[l].child_weights[a] =
              volume_fractions(geometry.axes[a], shared.as_stored(plan.levels, l, true).axes[a]);
      }
      auto& inverse_diagonal = levels[l].op.inverse_diagonal.values;
      const double least = l + 1 == levels.size()
                               ? least_coarsest_diagonal<T>(plan.levels.front(), geometry, scale_)
                               : std::numeric_limits<T>::min();
      for (unsigned last_axes = 0; last_axes < inverse_diagonal.size(); ++last_axes) {
        inverse_diagonal[last_axes] =
            static_cast<T>(1 / std::max(least, scale_ * geometry.smoother_diagonal(plan.reaction, last_axes)));
      }
      levels[l].op.weights = plan.levels[l].smoother_weights<T>(plan.reaction, /*uniform=*/true);
    }
    levels.back().op.weights = {matrix.has_constant_null_space() ? T{0} : T{1}, 0};
  }

  void record_refresh(Recorder& /*rec*/, const Levels& /*levels*/) const {}
  Gain gain() const { return {scale_}; }

 private:
  static ChildWeights<T> volume_fractions(const UniformAxis& fine, const UniformAxis& coarse) {
    return {T{0.5}, static_cast<T>(fine.width / coarse.last_width),
            static_cast<T>(fine.last_width / coarse.last_width)};
  }

  double scale_ = 1;
};

/// Each level's coefficients are computed on the device from the level above.
template <class T, int D>
class LevelBuilder<StoredCoefficients<T>, D> {
 public:
  using Levels = std::vector<Level<LevelOperator<StoredCoefficients<T>, D>>>;

  void plan(const HierarchyPlan& plan, const GridOperator& a, const SharedLevels& shared, Levels& levels) {
    plan_ = plan;
    a_ = &a;
    shared_ = &shared;
    typical_.ensure_size(a.executor(), 1);
    scalars_.ensure_size(a.executor(), std::ssize(levels));
    allocate();
    for (std::size_t l = 0; l < levels.size(); ++l) {
      const LevelArrays<T>& own = arrays_[l];
      levels[l].op.stencil.coefficients = {{own.faces[0], own.faces[1], own.faces[2]}, own.reaction};
      levels[l].op.inverse_diagonal.values = own.inverse_diagonal;
      levels[l].op.scalars = own.scalars;
    }
    run_now(a.executor(), [&](Recorder& rec) { record_refresh(rec, levels); });
  }

  void record_refresh(Recorder& rec, const Levels& levels) const {
    const Layout& layout = a_->layout();
    layout.reduce(rec, MeasureTypical{{typical_.data()}, layout.lattice, layout.numbering().spans, source()});
    FindLevelScalars<T> find{plan_.levels.front().axes,
                             {},
                             static_cast<Index>(levels.size()),
                             plan_.reaction,
                             source().cell_reaction != nullptr,
                             layout.singularity,
                             typical_.data(),
                             scalars_.data()};
    for (std::size_t l = 0; l < levels.size(); ++l) find.halves.at(l) = plan_.levels[l].halves;
    rec.run(find.level_count, find);
    rec.run(layout.lattice.extent(), ScaleFinest<T>{arrays_.front(), source()});
    // The outermost ghosts take themselves for cells at a wall.
    if (a_->share() != nullptr) a_->share()->all_ghosts.record(rec, arrays_.front().inverse_diagonal);
    for (std::size_t l = 1; l < levels.size(); ++l) {
      rec.run(levels[l - 1].parentage.coarse.extent(), coarsening(l, levels[l - 1]));
      if (l <= parents_.size()) record_passing_down(rec, l - 1);
    }
  }

  Gain gain() const { return {1, &scalars_.data()->scale}; }

 private:
  StoredCoefficients<double> source() const {
    return a_->stored().value();  // NOLINT(bugprone-unchecked-optional-access)
  }

  /// Where a level's coefficients are computed.
  const LevelArrays<T>& coarsened(std::size_t l) const {
    return l > parents_.size() || (*shared_)[l - 1].is_in_place ? arrays_[l] : parents_[l - 1];
  }

  void record_passing_down(Recorder& rec, std::size_t l) const {
    const SharedLevel& routes = (*shared_)[l];
    const LevelArrays<T>& from = coarsened(l + 1);
    const LevelArrays<T>& to = arrays_[l + 1];
    for (int axis = 0; axis < a_->dimensions(); ++axis)
      routes.faces_down.at(axis).record(rec, from.faces.at(axis), to.faces.at(axis));
    if (from.reaction != nullptr) routes.down.record(rec, from.reaction, to.reaction);
    routes.down.record(rec, from.inverse_diagonal, to.inverse_diagonal);
  }

  void allocate() {
    const bool has_cell_reaction = source().cell_reaction != nullptr;
    arrays_.assign(plan_.levels.size(), {});
    std::vector<std::pair<T**, Count>> offsets;
    Count total = 0;
    const auto reserve = [&](T*& array, Count elements) {
      offsets.emplace_back(&array, std::exchange(total, total + padded(elements)));
    };
    const auto lay_out = [&](LevelArrays<T>& own, std::size_t l, const Lattice& lattice) {
      own.lattice = lattice;
      if (l + 1 == arrays_.size()) own.wall_share = 1;
      own.scalars = scalars_.data() + l;
      for (int axis = 0; axis < a_->dimensions(); ++axis)
        reserve(own.faces.at(axis), own.lattice.faces(axis).cells());
      // Coarse levels keep room for a reaction, so that a time step's shift moves nothing.
      if (l > 0 || has_cell_reaction) reserve(own.reaction, own.lattice.extent().cells());
      reserve(own.inverse_diagonal, own.lattice.extent().cells());
    };
    for (std::size_t l = 0; l < arrays_.size(); ++l) lay_out(arrays_[l], l, shared_->lattice(plan_.levels, l));
    parents_.assign(shared_->count(), {});
    for (std::size_t l = 0; l < parents_.size(); ++l) {
      if (!(*shared_)[l].is_in_place) lay_out(parents_[l], l + 1, shared_->parents(plan_.levels, l));
    }
    storage_.ensure_size(a_->executor(), total);
    for (const auto& [array, offset] : offsets) *array = storage_.data() + offset;
    if (has_cell_reaction || plan_.reaction != 0) return;
    for (LevelArrays<T>& own : arrays_) own.reaction = nullptr;
    for (LevelArrays<T>& own : parents_) own.reaction = nullptr;
  }

  CoarsenLevel<T> coarsening(std::size_t l, const typename Levels::value_type& fine) const {
    CoarsenLevel<T> kernel{coarsened(l),
                           fine.op.stencil.lattice,
                           fine.op.stencil.coefficients,
                           fine.op.scalars,
                           fine.parentage,
                           {},
                           {},
                           {},
                           {}};
    for (int a = 0; a < 3; ++a) {
      const UniformAxis& finest = plan_.levels.front().axes.at(a);
      const auto widths = [&](bool of_parents, const Lattice& lattice) {
        const UniformAxis axis = shared_->as_stored(plan_.levels, l - 1, of_parents).axes.at(a);
        return Widths{axis.width / finest.width, axis.last_width / finest.width, lattice.cells.at(a)};
      };
      const auto film = [&](const Wall& wall) { return wall.a == 0 ? 0 : finest.width * wall.b / wall.a; };
      kernel.fine_widths.at(a) = widths(false, kernel.fine);
      kernel.coarse_widths.at(a) = widths(true, kernel.lattice);
      kernel.periodic.at(a) = finest.periodic;
      kernel.film_resistance.at(a) = {film(finest.walls[0]), film(finest.walls[1])};
    }
    return kernel;
  }

  HierarchyPlan plan_;
  const GridOperator* a_ = nullptr;
  const SharedLevels* shared_ = nullptr;
  std::vector<LevelArrays<T>> arrays_;
  /// Each shared level computes the next one's coefficients here, before they are passed down.
  std::vector<LevelArrays<T>> parents_;
  Buffer<T> storage_;
  Buffer<TypicalCoefficients> typical_;
  Buffer<LevelScalars<T>> scalars_;
};

}  // namespace graphsolve
