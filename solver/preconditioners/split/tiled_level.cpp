#include "solver/preconditioners/split/tiled_level.hpp"

#include "solver/operators/grid/grid_share.hpp"

namespace graphsolve {

template <class T>
TiledLevel<T>::TiledLevel(Executor& executor, const TileMap& fine, CoarseLevel<T> built,
                          const TileSource& source, Count least_room, Count most_gathered)
    : built_(std::move(built)), source_(source), map_{fine.owners.coarser(tiles_over(fine.owners.cells)), {}} {
  Scratch scratch = built_.spare_scratch();
  members_ = scratch.take<Index>(executor, built_.room());
  places_ = scratch.take<TilePlace>(executor, built_.room());
  Partition& owners = map_.owners;
  owners.echoes = false;
  const std::vector<Placement> parents = each_of(fine.stored, [&](const Placement& children) {
    return children.parents(fine.owners.cells, owners.cells);
  });
  built_tiles_ = parents[owners.rank];
  built_offsets_ = scratch.take<Index>(executor, built_tiles_.lattice.extent().cells() + 1);
  sum_ = PrefixSum(executor, built_offsets_.size());
  // The outermost tiles may have nodes that their owners do not, and these keep this value.
  executor.zero(built_.vectors().x, built_.room() * sizeof(T));
  run_now(executor, [&](Recorder& rec) { record_built_index(rec); });
  measure(executor, least_room);

  is_gathered_ = owners.cells.cells() == 1 || std::max(figures_.nodes, owners.cells.cells()) <= most_gathered;
  map_.stored = is_gathered_ ? owners.copies() : owners.placements(GridShare::coarse_ghost_layers);
  const Extent tiles = map_.own().lattice.extent();
  const bool gathers = is_gathered_ && owners.boxes.size() > 1;
  down_ = {executor, scratch,
           gathers ? lists_to_gather(owners, built_tiles_) : lists_between(owners, built_tiles_, map_.stored),
           built_offsets_.data(), sizeof(NodeBox)};
  CoarseLevel<T>& level =
      stored_.emplace_back(executor, down_.places().arriving(), share_of_room(least_room, tiles, owners.cells));
  stored_offsets_ = Buffer<Index>(executor, tiles.cells() + 1);
  node_tiles_ = scratch.take<Index>(executor, level.room());
  is_owned_ = Buffer<std::uint8_t>(executor, level.room());
  sum_ =
      PrefixSum(executor, std::max<Count>({built_offsets_.size(), stored_offsets_.size(), level.room() + 1}));
  run_now(executor, [&](Recorder& rec) { record_nodes(rec); });

  constexpr Count least_links_a_node = 7;
  link_places_ = {executor, scratch, down_.nodes(), built_.graph().offsets, least_links_a_node};
  links_ = {executor, link_places_.traffic(), sizeof(PostedLink<T>)};
  level.make_link_room(executor, link_places_.arriving());
  up_ = {
      executor, scratch,
      is_gathered_ ? lists_from_copy(owners.cells, built_tiles_) : lists_between(owners, map_.own(), parents),
      tile_offsets(), sizeof(T)};
  if (!is_gathered_)
    ghosts_ = {executor, scratch, lists_of_ghosts(owners, map_.stored), tile_offsets(), sizeof(T)};
  run_now(executor, [&](Recorder& rec) {
    record_links(rec);
    record_other_routes(rec);
  });
}

template <class T>
void TiledLevel<T>::measure(Executor& executor, Count least_room) {
  const std::vector<Index> offsets = built_offsets_.download();
  const std::vector<Index> members = members_.download();
  const std::vector<Index> links = to_host(executor, View<Index>{built_.graph().offsets, built_.room() + 1});
  std::vector<Index> own_tiles;
  list_cells(built_tiles_.lattice, built_tiles_.local(map_.owners.own().lower), map_.owners.own().extent(),
             own_tiles);
  for (const Index tile : own_tiles) {
    figures_.nodes += offsets[tile + 1] - offsets[tile];
    for (Index n = offsets[tile]; n < offsets[tile + 1]; ++n)
      figures_.links += links[members[n] + 1] - links[members[n]];
  }
  if (Communicator* ranks = communicator_of(executor))
    figures_ = {ranks->total(figures_.nodes), ranks->total(figures_.links)};
  figures_.room = LevelFigures::room_for(figures_.nodes, least_room);
}

template <class T>
void TiledLevel<T>::record_refresh(Recorder& rec) const {
  record_built_index(rec);
  record_nodes(rec);
  record_links(rec);
  record_other_routes(rec);
}

template <class T>
void TiledLevel<T>::record_built_index(Recorder& rec) const {
  const Extent tiles = built_tiles_.lattice.extent();
  rec.run(tiles, IndexBuiltNodes{source_, built_.graph().counts, built_offsets_.data(), nullptr, nullptr});
  sum_.record(rec, built_offsets_.view());
  rec.run(tiles, IndexBuiltNodes{source_, built_.graph().counts, built_offsets_.data(), members_.data(),
                                 places_.data()});
}

template <class T>
void TiledLevel<T>::record_nodes(Recorder& rec) const {
  const CoarseGraph<T> from = built_.graph();
  const CoarseGraph<T> to = stored().graph();
  const CellBox& own = map_.owners.own();
  down_.record_places(rec, built_offsets_.data());
  down_.places().record_offsets(rec, down_.tiles(), stored_offsets_.view(), stored().room(), sum_);
  down_.record_lists(rec, built_index(), {tile_offsets()});
  rec.run(map_.own().lattice.extent(),
          IndexStoredNodes{stored_offsets_.view(), Selection::box(map_.own().local(own.lower), own.extent()),
                           to.counts, node_tiles_.data(), is_owned_.data()});
  down_.nodes().record(rec, from.sinks, to.sinks);
  down_.nodes().record(rec, from.inverse_diagonal, to.inverse_diagonal);
  down_.nodes().record(rec, from.boxes, to.boxes);
}

template <class T>
void TiledLevel<T>::record_links(Recorder& rec) const {
  const Route& nodes = down_.nodes();
  const BuiltRows<T> rows{built_.graph(), built_tiles_.lattice, places_.data()};
  const CoarseGraph<T> to = stored().graph();
  link_places_.record_places(rec, nodes, rows.graph.offsets);
  link_places_.record_offsets(rec, nodes, {to.offsets, stored().room() + 1}, stored().link_room(), sum_);
  if (!nodes.is_local()) {
    rec.run(nodes.sent(), PostRows<T>{rows, link_places_.senders(), nodes.sources(),
                                      links_.template outbox<PostedLink<T>>()});
    links_.record_passing(rec, sizeof(PostedLink<T>));
  }
  rec.run(nodes.received() + nodes.staying(), TakeRows<T>{rows,
                                                          link_places_.receivers(),
                                                          nodes.targets(),
                                                          links_.template inbox<PostedLink<T>>(),
                                                          nodes.received(),
                                                          nodes.sources() + nodes.sent(),
                                                          to,
                                                          map_.own().lattice,
                                                          map_.own().spans,
                                                          {tile_offsets()},
                                                          node_tiles_.data()});
}

template <class T>
void TiledLevel<T>::record_other_routes(Recorder& rec) const {
  up_.record_places(rec, tile_offsets());
  up_.record_lists(rec, {tile_offsets()}, built_index());
  if (is_gathered_) return;
  ghosts_.record_places(rec, tile_offsets());
  ghosts_.record_lists(rec, {tile_offsets()}, {tile_offsets()});
}

template class TiledLevel<float>;
template class TiledLevel<double>;

}  // namespace graphsolve
