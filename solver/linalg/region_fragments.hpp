#pragma once

#include "solver/linalg/fragment_kernels.hpp"
#include "solver/linalg/share.hpp"

namespace graphsolve {

/// Joins the sealed regions that each rank has found among its own entries. Names pass from rank to rank until
/// none changes, so it needs no host, and the outcome does not depend on where the ranks meet.
class RegionFragments {
 public:
  /// Records the operator's kernel that reports each link from an own entry to a ghost.
  using RecordLinks = std::function<void(Recorder&, const Crossings&)>;

  /// Each rank may share up to `most_shared` regions with others. It is a power of two, and the same on all.
  RegionFragments(const Share& share, Index* labels, View<Region> regions, RegionState* state,
                  Count most_shared);

  /// It must follow the labelling. It does nothing if `condition` is given and clear. `verdict` may be null,
  /// and so may `may_be_divided`; see NameFragments.
  void record_joining(Recorder& rec, const Flag* condition, const Flag* may_be_divided,
                      const RecordLinks& links, Verdict* verdict) const;
  /// Adds the other ranks' digits to those of each region.
  void record_sums(Recorder& rec) const;
  void record_common_labels(Recorder& rec, Index* labels) const;

  /// How many regions this rank shared at the last joining. Reading that waits for the device.
  Count shared() const { return tabled_.download().front(); }

 private:
  FragmentTable table() const { return {view_, table_.view()}; }

  const Share& share_;
  Buffer<Fragment> fragments_;
  FragmentView view_;
  Buffer<Count> sent_, arrived_, offered_;
  Buffer<Index> table_, tabled_;
  Buffer<Flag> goes_on_;
  Mailbox digits_;
};

}  // namespace graphsolve
