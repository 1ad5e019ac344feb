#pragma once

#include "graphs/core/kernel.hpp"

// The kernels behind PrefixSum.
namespace graphsolve {

inline constexpr Index scan_run = 16;
inline constexpr Index scan_chunk = scan_run * max_group_lanes;

/// A group takes a chunk of counts, and each of its lanes a run of them.
struct ChunkKernel {
  static constexpr int lanes = max_group_lanes;
  Index* places;
  /// So many of the places hold a count.
  Index counts;

  GS_HD static Index first_of(Index chunk, int lane) { return chunk * scan_chunk + lane * scan_run; }
  GS_HD std::array<Index, scan_run> run_of(Index chunk, int lane) const {
    const Index first = first_of(chunk, lane);
    std::array<Index, scan_run> run;
    GS_UNROLL
    for (Index n = 0; n < scan_run; ++n) run[n] = first + n < counts ? places[first + n] : 0;
    return run;
  }
  GS_HD Count sum_of(Index chunk, int lane) const {
    Count sum = 0;
    GS_UNROLL
    for (const Index count : run_of(chunk, lane)) sum += count;
    return sum;
  }
};

/// The total is exact even where a chunk's sum overflows.
struct SumChunks : ChunkKernel, StoresTotal<Tally> {
  static constexpr const char* name = "sum chunks";
  Index* sums;

  template <class Group>
  GS_HD void operator()(Index chunk, const Group& group, Tally& all) const {
    const Count sum = group.sum([&](int lane) { return sum_of(chunk, lane); });
    if (!group.leads()) return;
    sums[chunk] = static_cast<Index>(sum);
    all.add(sum);
  }
};

/// Gives each place the sum of the counts before it.
struct ScanChunks : ChunkKernel {
  static constexpr const char* name = "scan chunks";
  static constexpr std::size_t scratch_per_lane = sizeof(Index);
  Index place_count;
  /// It is null for a single chunk.
  const Index* starts;

  template <class Group>
  GS_HD void operator()(Index chunk, const Group& group) const {
    const Index start = starts != nullptr ? starts[chunk] : 0;
    auto* run_sums = static_cast<Index*>(group.scratch);
    group.run([&](int lane) { run_sums[lane] = static_cast<Index>(sum_of(chunk, lane)); });
    group.run([&](int lane) {
      const std::array<Index, scan_run> run = run_of(chunk, lane);
      const Index first = first_of(chunk, lane);
      Index sum = start;
      for (int before = 0; before < lane; ++before) sum += run_sums[before];
      GS_UNROLL
      for (Index n = 0; n < scan_run; ++n) {
        if (first + n < place_count) places[first + n] = sum;
        sum += run[n];
      }
    });
  }
};

}  // namespace graphsolve
