#pragma once

#include <limits>

#include "graphs/core/launch_log.hpp"
#include "solver/amr/blocks.hpp"
#include "solver/amr/slot_sort.hpp"

// What the host and the regridding kernels share.
namespace graphsolve {

static_assert(deepest_level < max_slot_classes);

struct BlockEstimate {
  double error = 0;
  /// Split this block whatever its error.
  Flag forced = 0;
};

struct RegridRule {
  /// Leaves with a larger error are split.
  double split_above = std::numeric_limits<double>::infinity();
  /// Families whose errors are all smaller are merged.
  double merge_below = 0;
  Index max_level = deepest_level;
  /// Only the cells of leaves count.
  Count max_cells = std::numeric_limits<Count>::max();
};

/// Unless it is `done`, the mesh has not changed.
enum class RegridOutcome { done, too_many_cells, out_of_room };

/// All that the host learns about the mesh.
struct RegridCounters {
  LaunchLog launches;
  RegridOutcome outcome = RegridOutcome::done;
  Index splits = 0;
  Index merges = 0;
  /// These two count the new mesh, even if it was not built.
  Count slots = 0;
  Count leaves = 0;
  ClassCounts by_action, by_level;
};

/// The vectors that move to the new mesh; null for none.
using CarriedVectors = std::array<double*, 2>;

/// The arguments of every kernel of a regrid.
struct Regrid {
  BlockMesh mesh;
  RegridRule rule;
  /// These count the mesh before the regrid.
  Index slots, leaves, levels;
  /// The slots that have memory.
  Index capacity;
  Index generation;
  const BlockEstimate* estimates;
  CarriedVectors carried;
  double* weights;
  Index* by_action;
  Index* by_level;
  ClassCounts* chunk_counts;
  RegridCounters* counters;

  GS_HD LaunchLog* launch_log() const { return &counters->launches; }
};

}  // namespace graphsolve
