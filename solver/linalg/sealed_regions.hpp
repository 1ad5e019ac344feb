#pragma once

#include <optional>

#include "graphs/core/buffer.hpp"
#include "solver/linalg/box_view.hpp"
#include "solver/linalg/disjoint_sets.hpp"
#include "solver/linalg/layout.hpp"
#include "solver/linalg/region_fragments.hpp"
#include "solver/linalg/region_view.hpp"
#include "solver/linalg/verdict.hpp"

namespace graphsolve {

/// The connected sets of unknowns on which a constant is in the null space, and their weighted means. They are
/// found on the device, so they may change inside a graph. Every executor gives the same bits.
class SealedRegions {
 public:
  /// Call it before a plan. Unless the share is null, the vectors are shared with other ranks.
  void set_share(const Share* share) { share_ = share; }

  /// The vectors have these weights, one for each entry. The plan keeps room for at least `regions`.
  void plan(Executor& executor, const Lattice& lattice, View<const double> weights, Count regions);
  /// A matrix may have empty rows, and weighs all entries alike. Its regions count only while `*applies` is
  /// set.
  void plan_for_matrix(Executor& executor, Count rows, Count regions, const Flag* applies);
  /// It takes the original's regions, with its entry `order[n]` as entry n. `original` must outlive this and
  /// keep its plan.
  void plan_reordered(Executor& executor, const SealedRegions& original, const Index* order);
  void record_reordering(Recorder& rec, const SealedRegions& original) const;
  static double bytes(Count entries, bool is_matrix = false);

  /// From now on b and residuals have these weights, a matrix's left null vector, in their means. The array
  /// stays where the first one was.
  void take_rhs_weights(Executor& executor, Buffer<double> weights);
  /// It returns null until such weights have been taken.
  const double* rhs_weights() const { return rhs_weights_.data(); }

  /// The operator unites neighbours here, and joins to member 0, the *ground*, whatever has a sink or takes no
  /// part. Entry n is member n + 1.
  DisjointSets sets() const { return {members_.data()}; }
  /// Turns those sets into regions. `verdict`, which may be null, takes the refusal of too many.
  void record_labels(Recorder& rec, Verdict* verdict) const;
  /// It must follow `record_labels` on several ranks, where only a rank's own entries may have been united. See
  /// RegionFragments.
  void record_joining(Recorder& rec, const Flag* condition, const Flag* may_be_divided,
                      const RegionFragments::RecordLinks& links, Verdict* verdict) const {
    if (fragments_) fragments_->record_joining(rec, condition, may_be_divided, links, verdict);
  }
  /// On several ranks it writes labels that are the same on all, with their ghosts.
  void record_common_labels(Recorder& rec, Index* labels) const {
    if (fragments_) fragments_->record_common_labels(rec, labels);
  }
  /// After a search, it says whether any rank shares so many regions that the next plan will make more room. It
  /// waits for the device.
  bool outgrows_shared_room();
  /// It must follow `record_labels`, and any change of weights.
  void record_volumes(Recorder& rec) const;

  /// Measures what `RegionView::balanced` takes out of b.
  void record_rhs_means(Recorder& rec, const BoxView<const double>& b) const;
  /// Takes each region's mean out of x.
  void record_removal(Recorder& rec, View<double> x, RegionSum of = RegionSum::solution) const;

  RegionView view() const { return {labels(), regions_.data(), applies_}; }
  Index* labels() const { return members_.data() + 1; }
  RegionState* state() const { return state_.data(); }
  /// It counts this rank's regions, and waits for the device. They may be more than `room`, until the next
  /// plan.
  Count count() const { return state_.download().front().numbered; }
  Count room() const { return regions_.size(); }

 private:
  void record_sums(Recorder& rec, RegionSum of, const BoxView<const double>& values = {}) const;

  template <class K>
  void run_over_own(Recorder& rec, const K& kernel, Network* network = nullptr) const;
  Network* network() const { return share_ != nullptr ? share_->network : nullptr; }
  Numbering numbering() const { return share_ != nullptr ? share_->numbering : Numbering(); }

  const Share* share_ = nullptr;
  Count most_shared_ = 128;
  std::optional<RegionFragments> fragments_;
  /// For a matrix it has only its size.
  View<const double> weights_;
  Buffer<double> rhs_weights_;
  const Flag* applies_ = nullptr;
  const Index* order_ = nullptr;
  /// The distance between the entries that one thread sums.
  Index stride_ = 1;
  Buffer<Index> members_;
  Buffer<Region> regions_;
  Buffer<RegionState> state_;
};

}  // namespace graphsolve
