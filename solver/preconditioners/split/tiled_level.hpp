#pragma once

#include "solver/operators/grid/partition.hpp"
#include "solver/preconditioners/split/coarse_level.hpp"
#include "solver/preconditioners/split/ragged_traffic.hpp"
#include "solver/preconditioners/split/tile_kernels.hpp"

namespace graphsolve {

/// Who owns the cells or tiles of a level, and what each rank stores of them.
struct TileMap {
  Partition owners;
  std::vector<Placement> stored;

  const Placement& own() const { return stored[owners.rank]; }
};

/// Spreads a coarse level over the ranks, or gathers it.
///
/// Each of its nodes lies in one *tile*: a cube of 2, 4, 8 and so on finest cells along each axis. A rank
/// *builds* the tiles over all that it stores of the level before, and those that it owns come out right. Their
/// nodes and links then go to every rank that *stores* them. So the level does not depend on where the ranks
/// meet.
template <class T>
class TiledLevel {
 public:
  /// The call is collective. The level is gathered if it has at most `most_gathered` nodes and tiles.
  TiledLevel(Executor& executor, const TileMap& fine, CoarseLevel<T> built, const TileSource& source,
             Count least_room, Count most_gathered);

  /// The built level's refresh must come first.
  void record_refresh(Recorder& rec) const;

  /// These lead from the built level's b to the stored one's, and from the stored level's x back.
  void record_down(Recorder& rec) const { down_.nodes().record(rec, built_.vectors().b, stored().vectors().b); }
  void record_up(Recorder& rec) const { up_.nodes().record(rec, stored().vectors().x, built_.vectors().x); }
  /// Fills the ghosts of a stored vector, unless the level is gathered.
  const Route& halo() const { return ghosts_.nodes(); }

  const CoarseLevel<T>& built() const { return built_; }
  const CoarseLevel<T>& stored() const { return stored_.front(); }
  const TileMap& map() const { return map_; }
  const Index* tile_offsets() const { return stored_offsets_.data(); }
  const std::uint8_t* is_owned() const { return is_owned_.data(); }
  bool is_gathered() const { return is_gathered_; }
  /// The figures are those of the whole level.
  const LevelFigures& figures() const { return figures_; }

 private:
  void measure(Executor& executor, Count least_room);
  void record_built_index(Recorder& rec) const;
  void record_nodes(Recorder& rec) const;
  void record_links(Recorder& rec) const;
  void record_other_routes(Recorder& rec) const;
  ItemIndex built_index() const { return {built_offsets_.data(), members_.data()}; }

  CoarseLevel<T> built_;
  TileSource source_;
  Placement built_tiles_;
  Buffer<Index> built_offsets_, members_;
  Buffer<TilePlace> places_;

  TileMap map_;
  bool is_gathered_ = false;
  LevelFigures figures_;
  /// This holds just one level, whose size is known only once the members above have been built.
  std::vector<CoarseLevel<T>> stored_;
  Buffer<Index> stored_offsets_, node_tiles_;
  Buffer<std::uint8_t> is_owned_;

  PrefixSum sum_;
  NodeRoute down_, up_, ghosts_;
  RaggedTraffic link_places_;
  Mailbox links_;
};

/// A part of a level's room, in proportion to the tiles. A small part may be far from typical, and gets more.
inline Count share_of_room(Count room, const Extent& tiles, const Extent& all_tiles) {
  constexpr Count small_room = 4096;
  const double share = static_cast<double>(tiles.cells()) / static_cast<double>(all_tiles.cells());
  return std::max(std::min(room, small_room), static_cast<Count>(std::ceil(static_cast<double>(room) * share)));
}

}  // namespace graphsolve
