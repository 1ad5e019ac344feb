#pragma once

#include "solver/operators/grid/grid_share.hpp"
#include "solver/preconditioners/multigrid/coarsening.hpp"

namespace graphsolve {

/// A geometric level that the ranks share. A rank's kernels restrict to the parents of all that it stores, and
/// the owners' values go from there to the next level.
struct SharedLevel {
  Placement stored, parents;
  /// The next level stores just those parents, so they need no arrays of their own.
  bool is_in_place = false;
  /// The finest level takes the operator's route instead.
  Route ghosts{};
  /// These lead from the parents to the next level, and back.
  Route down{}, up{};
  /// Only stored coefficients need these.
  std::array<Route, 3> faces_down{};
};

/// The levels before the first that is gathered. There are none on a rank that is alone.
class SharedLevels {
 public:
  /// The routes are kept if the boxes and the coarsening are those of the last plan.
  void plan(const GridShare* finest, const std::vector<LevelPlan>& plans, int dimensions);

  int count() const { return static_cast<int>(levels_.size()); }
  const SharedLevel& operator[](std::size_t l) const { return levels_[l]; }

  /// What this rank stores of a level, and of its parents.
  Lattice lattice(const std::vector<LevelPlan>& plans, std::size_t l) const {
    return l < levels_.size() ? levels_[l].stored.lattice : plans[l].lattice();
  }
  Lattice parents(const std::vector<LevelPlan>& plans, std::size_t l) const {
    return l < levels_.size() ? levels_[l].parents.lattice : plans[l + 1].lattice();
  }
  /// Level l, or the next, as level l's kernels see it: where the last cell is not stored, none is uneven.
  LevelPlan as_stored(const std::vector<LevelPlan>& plans, std::size_t l, bool of_parents = false) const;

 private:
  std::vector<SharedLevel> levels_;
  std::tuple<std::vector<CellBox>, std::array<bool, 3>, bool, std::vector<Extent>> planned_for_;
};

}  // namespace graphsolve
