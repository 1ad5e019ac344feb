#pragma once

#include "solver/linalg/pattern_kernels.hpp"
#include "solver/linalg/prefix_sum.hpp"
#include "solver/preconditioners/split/block_kernels.hpp"
#include "solver/preconditioners/split/grouping_kernels.hpp"

// A grouping decides how a fine level's nodes join into those of the next, and remembers it. It has:
//   record_counting   finds the groups, and counts them
//   make_room         allocates for so many of them
//   record_families   numbers them. Then `families` and `inner_links` hold, until the next cycle
// The fine level's vectors serve as scratch. Those of a coarse level have a place to spare.
namespace graphsolve {

/// The blocks or tiles that are twice as coarse as these cells or tiles.
inline Extent tiles_over(const Extent& fine) {
  return {(fine[0] + 1) / 2, (fine[1] + 1) / 2, (fine[2] + 1) / 2};
}

template <class T>
class CellGrouping {
 public:
  using Graph = CellGraph<T>;
  using Families = CellFamilies;
  static constexpr int most_lanes = block_cells;
  static constexpr int most_lanes_per_child = 1;

  void plan(Executor& executor, const Graph& fine, const LevelVectors<T>& scratch) {
    fine_ = fine;
    scratch_ = scratch;
    lattice_ = Lattice(tiles_over(fine.lattice.extent()), {});
    firsts_.ensure_size(executor, lattice_.extent().cells() + 1);
    parts_.ensure_size(executor, lattice_.extent().cells());
  }
  const Graph& fine() const { return fine_; }
  Index fine_room() const { return static_cast<Index>(fine_.lattice.extent().cells()); }
  Blocks blocks() const { return {fine_.lattice, lattice_, firsts_.data(), parts_.data()}; }
  Families families() const {
    return {reinterpret_cast<Index*>(scratch_.x), blocks(), reinterpret_cast<Index*>(scratch_.b)};
  }
  InnerLink<T>* inner_links() const { return reinterpret_cast<InnerLink<T>*>(scratch_.temporary); }

  void record_counting(Recorder& rec, const CountsParents& counting) const {
    rec.run(lattice_.extent(), SplitBlocks<T>{counting, fine_, blocks()});
  }
  static void make_room(Executor& /*executor*/, Index /*room*/) {}
  void record_families(Recorder& rec, const PrefixSum& sum, Index room) const {
    sum.record(rec, firsts_.view());
    rec.run(fine_.lattice.extent(), NumberCells<T>{fine_, families(), room, inner_links()});
  }

 private:
  Graph fine_{};
  LevelVectors<T> scratch_{};
  Lattice lattice_;
  Buffer<Index> firsts_;
  Buffer<BlockParts> parts_;
};

template <class T>
class NodeGrouping {
 public:
  using Graph = CoarseGraph<T>;
  using Families = NodeFamilies;
  static constexpr int most_lanes = max_group_lanes;
  static constexpr int most_lanes_per_child = 4;

  /// JoinNodes describes the last two arguments.
  NodeGrouping(Executor& executor, const Graph& fine, Index fine_room, const LevelVectors<T>& scratch,
               const CellPacking& packing, int tile_halvings)
      : fine_(fine),
        scratch_(scratch),
        packing_(packing),
        tile_halvings_(tile_halvings),
        parents_(executor, fine_room),
        children_(executor, fine_room) {}
  const Graph& fine() const { return fine_; }
  Index fine_room() const { return static_cast<Index>(parents_.size()); }
  Families families() const { return {parents_.data(), offsets_.data(), children_.data()}; }
  InnerLink<T>* inner_links() const { return reinterpret_cast<InnerLink<T>*>(scratch_.temporary); }

  void record_counting(Recorder& rec, const CountsParents& counting) const {
    rec.run(fine_room(), FindLargestLinks<T>{kernel()});
    rec.run(fine_room(), JoinNodes<T>{kernel(), counting.splits, packing_, tile_halvings_});
    rec.run(fine_room(), CountParents<T>{kernel(), counting});
  }
  void make_room(Executor& executor, Index room) { offsets_.ensure_size(executor, room + 1); }
  void record_families(Recorder& rec, const PrefixSum& sum, Index room) const {
    sum.record(rec, {kernel().numbers, Count{fine_room()} + 1});
    rec.run(room, FillIndices{offsets_.data(), 0});
    rec.run(fine_room(), NumberParents<T>{kernel(), room});
    sum.record(rec, offsets_.view());
    rec.run(fine_room(), ListChildren<T>{kernel(), inner_links()});
    rec.run(fine_room(), SortChildren<T>{kernel()});
  }

 private:
  GroupingKernel<T> kernel() const {
    return {fine_, families(), scratch_.temporary, reinterpret_cast<Index*>(scratch_.x),
            reinterpret_cast<Index*>(scratch_.b)};
  }

  Graph fine_;
  LevelVectors<T> scratch_;
  CellPacking packing_;
  int tile_halvings_;
  Buffer<Index> parents_, children_, offsets_;
};

}  // namespace graphsolve
