#pragma once

#include "graphs/core/buffer.hpp"
#include "solver/linalg/disjoint_sets.hpp"
#include "solver/linalg/layout.hpp"
#include "solver/linalg/region_view.hpp"
#include "solver/linalg/verdict.hpp"

namespace graphsolve {

/// The connected sets of unknowns on which a constant is in the null space, and their weighted means. They are
/// found on the device, so they may change inside a graph. Every executor gives the same bits.
class SealedRegions {
 public:
  /// The member of `sets` that stands for all that is not sealed. Entry n is member n + 1.
  static constexpr Index ground = 0;

  /// For vectors with these weights, one for each entry. It keeps room for at least `regions`.
  void plan(Executor& executor, const Lattice& lattice, View<const double> weights, Count regions);
  static double bytes(Count entries);

  /// The operator unites neighbours here, and joins to the ground whatever has a sink or takes no part.
  DisjointSets sets() const { return {members_.data()}; }
  /// Turns those sets into regions. `verdict`, which may be null, takes the refusal of too many.
  void record_labels(Recorder& rec, Verdict* verdict) const;

  /// Measures what `RegionView::balanced` takes out of b.
  void record_rhs_means(Recorder& rec, View<const double> b) const;
  /// Takes each region's mean out of x.
  void record_removal(Recorder& rec, View<double> x) const;

  RegionView view() const { return {members_.data() + 1, regions_.data()}; }
  const RegionState* state() const { return state_.data(); }
  /// It waits. It may be more than `room`, until the next plan.
  Count count() const { return state_.download().front().count; }
  Count room() const { return regions_.size(); }

 private:
  void record_sums(Recorder& rec, RegionSum of, const double* values) const;

  View<const double> weights_;
  /// Between the entries that one thread sums.
  Index stride_ = 1;
  Buffer<Index> members_;
  Buffer<Region> regions_;
  Buffer<RegionState> state_;
};

}  // namespace graphsolve
