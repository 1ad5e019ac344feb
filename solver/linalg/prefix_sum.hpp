#pragma once

#include "graphs/core/buffer.hpp"

namespace graphsolve {

/// Turns the counts in all but the last place of an array into offsets. The last place gets their total.
class PrefixSum {
 public:
  PrefixSum() = default;
  /// It can take arrays of up to so many places.
  PrefixSum(Executor& executor, Count places);

  void record(Recorder& rec, View<Index> counts) const {
    record_total(rec, counts);
    record_offsets(rec, counts);
  }
  /// These are the two halves of `record`. After the first, the counts are still there.
  void record_total(Recorder& rec, View<Index> counts) const;
  void record_offsets(Recorder& rec, View<Index> counts) const;
  /// It returns the last array's total, even if an Index cannot hold it. It waits for the device.
  Count total() const { return totals_.download().front().value(); }

 private:
  /// The counts, and then the chunk sums of each tier before.
  std::vector<View<Index>> tiers_over(View<Index> counts) const;

  Buffer<Index> storage_;
  /// It holds the first tier's total, and a place for the others'.
  Buffer<Tally> totals_;
};

}  // namespace graphsolve
