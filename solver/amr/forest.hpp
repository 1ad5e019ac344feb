#pragma once

#include "solver/amr/regrid.hpp"
#include "solver/linalg/layout.hpp"

namespace graphsolve {

/// Throws InputError, with the nearest allowed counts, unless the grid is made of whole blocks.
void require_whole_blocks(const Grid& root);

/// The deepest level that a forest on this grid can have.
int deepest_level_on(const Grid& root);

struct RegridResult {
  RegridOutcome outcome = RegridOutcome::done;
  bool changed = false;
};

/// Quadtrees or octrees of blocks over a root grid, balanced 2:1 across faces, edges and corners. The blocks
/// are in the executor's memory, and only kernels change them.
class Forest {
 public:
  /// Addresses are reserved for `max_cells` leaf cells, or for fewer if the process has too few addresses at
  /// `bytes_per_cell`. Throws InputError if the root grid does not suit.
  Forest(Executor& executor, const Grid& root, const std::array<bool, 3>& periodic, Count max_cells,
         const RunOptions& run = {}, double bytes_per_cell = 0);

  /// Makes the mesh the root grid again.
  void reset();

  /// Splits and merges by `estimates()`, each by one level, and carries vectors over with their integrals.
  /// Memory grows as needed; `out_of_room` means that it could not. Afterwards vectors must be fitted again.
  RegridResult regrid(const RegridRule& rule, const CarriedVectors& carried);

  const BlockMesh& mesh() const { return mesh_; }
  /// Each slot has an estimate, which must be set before a regrid.
  View<BlockEstimate> estimates() const { return estimates_.view(); }
  /// Vectors over all slots, of which the leaves count.
  Layout layout();
  GrowingArrays& arrays() { return arrays_; }

  Count slots() const { return arrays_.items(); }
  Count leaf_cells() const { return leaves_ * mesh_.block_cells(); }
  /// The levels in use, counting the root.
  int levels() const;
  /// The most levels that have been in use. Graphs have nodes for all of them, so that losing one changes no
  /// topology.
  int most_levels() const { return most_levels_; }
  LevelBlocks level(int level) const;
  /// The generation rises with every change of the mesh.
  Index generation() const { return generation_; }

  /// The count starts anew at each reset.
  Count child_launches() const { return child_launches_; }
  const GraphCounts& graph_counts() const { return runner_->counts(); }

 private:
  Regrid arguments(const RegridRule& rule, const CarriedVectors& carried) const;
  bool try_to_grow(Count slots);
  void take_new_mesh();
  void fit_arrays();

  Executor& executor_;
  BlockMesh mesh_;
  GrowingArrays arrays_;
  Buffer<Block> blocks_;
  Buffer<double> weights_;
  Buffer<BlockEstimate> estimates_;
  Buffer<Index> by_action_, by_level_;
  Buffer<ClassCounts> chunk_counts_;
  Buffer<RegridCounters> counters_, host_counters_;
  std::unique_ptr<Runner> runner_;

  ClassCounts level_counts_;
  Count leaves_ = 0;
  int most_levels_ = 1;
  Index generation_ = 0;
  Count child_launches_ = 0;
};

}  // namespace graphsolve
