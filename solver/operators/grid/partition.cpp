#include "solver/operators/grid/partition.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "graphs/core/ceil_div.hpp"

namespace graphsolve {
namespace {

/// A placement along one axis.
struct Stretch {
  Span span;
  Index cells;
  bool wraps;
};

Index down_to_even(Index at) { return at - (at & 1); }

/// The last parent of an odd axis may have three children, so no stretch ends between them.
Index up_to_parent(Index end, Index cells) {
  end += end & 1;
  return end >= cells - 1 ? cells : end;
}

Stretch stretch_around(Index lower, Index upper, Index cells, bool periodic, Index ghosts) {
  const Index start = down_to_even(lower) - ghosts;
  const Index end = up_to_parent(upper, cells) + ghosts;
  if (!periodic || (start >= 0 && end <= cells)) {
    const Index first = std::max(start, 0);
    return {{first}, up_to_parent(end, cells) - first, false};
  }
  const Index cut_at = up_to_parent(start < 0 ? end : end - cells, cells);
  const Index resumes = down_to_even(start < 0 ? cells + start : start);
  if (cut_at >= resumes) return {{}, cells, true};
  return {{0, cut_at, resumes - cut_at}, cut_at + cells - resumes, true};
}

/// A GPU's fastest kernels need rows of whole 16-byte words.
void widen_to_words(Stretch& row, Index cells) {
  if (row.cells % 4 != 2 || cells % 2 != 0 || row.cells == cells) return;
  if (row.span.cut > 0) {
    row.span.cut_at += 2;
    row.span.cut -= 2;
  } else if (row.span.first > 0) {
    row.span.first -= 2;
  }
  row.cells += 2;
}

/// A box of the whole grid, and where a rank stores its first cell.
struct Piece {
  CellBox box;
  std::array<Index, 3> local;

  std::array<Index, 3> place_of(const CellBox& part) const {
    std::array<Index, 3> place = local;
    for (int axis = 0; axis < 3; ++axis) place[axis] += part.lower[axis] - box.lower[axis];
    return place;
  }
};

std::vector<Piece> pieces_of(const Placement& stored) {
  std::vector<Piece> pieces(1);
  for (int axis = 0; axis < 3; ++axis) {
    const Span& span = stored.spans.along[axis];
    std::vector<Piece> longer;
    for (Index at = 0, end = 0; at < stored.lattice.cells[axis]; at = end) {
      end = at < span.cut_at ? std::min(span.cut_at, stored.lattice.cells[axis]) : stored.lattice.cells[axis];
      if (span.period != 0) end = std::min(end, at + span.period - span.global(at));
      for (Piece piece : pieces) {
        piece.local[axis] = at;
        piece.box.lower[axis] = span.global(at);
        piece.box.upper[axis] = span.global(at) + end - at;
        longer.push_back(piece);
      }
    }
    pieces = std::move(longer);
  }
  return pieces;
}

std::vector<Piece> pieces_beside(const Partition& owners, const CellBox& own, const Placement& stored) {
  std::vector<Piece> pieces;
  for (int side = 0; side < 6 && !own.is_empty(); ++side) {
    const int axis = side / 2;
    const auto cells = static_cast<Index>(owners.cells[axis]);
    std::array<Index, 3> at = own.lower;
    at[axis] = side % 2 != 0 ? own.upper[axis] : own.lower[axis] - 1;
    const Index inside = (at[axis] + cells) % cells;
    if (inside != at[axis] && !owners.periodic[axis]) continue;
    if (stored.spans.along[axis].period == 0) at[axis] = inside;
    Piece piece{own, stored.local(at)};
    piece.box.lower[axis] = inside;
    piece.box.upper[axis] = inside + 1;
    pieces.push_back(piece);
  }
  return pieces;
}

/// `wanted(rank)` gives the pieces that a rank wants in `to`.
template <class Wanted>
RouteLists lists_for(const Partition& owners, const Placement& from, const Placement& to, bool is_in_place,
                     const Wanted& wanted) {
  RouteLists lists;
  RouteLists staying;
  const std::vector<Piece> own_pieces = wanted(owners.rank);
  for (int peer = 0; peer < std::ssize(owners.boxes); ++peer) {
    const bool is_self = peer == owners.rank;
    const auto for_each_part = [&](const std::vector<Piece>& pieces, const CellBox& owned, const auto& visit) {
      for (const Piece& piece : pieces) {
        const CellBox part = piece.box.overlap_with(owned);
        if (part.is_empty()) continue;
        const bool is_ghost = !is_self || (owners.echoes && piece.place_of(part) != to.local(part.lower));
        if (is_ghost || !is_in_place) visit(piece, part, is_ghost ? lists : staying);
      }
    };
    for_each_part(wanted(peer), owners.own(),
                  [&](const Piece& /*theirs*/, const CellBox& part, RouteLists& into) {
                    list_cells(from.lattice, from.local(part.lower), part.extent(), into.sources);
                  });
    for_each_part(own_pieces, owners.boxes[peer],
                  [&](const Piece& piece, const CellBox& part, RouteLists& into) {
                    list_cells(to.lattice, piece.place_of(part), part.extent(), into.targets);
                  });
    Traffic& traffic = lists.traffic;
    if (const Count more = std::ssize(lists.sources) - traffic.sent(); more > 0) traffic.send(peer, more);
    if (const Count more = std::ssize(lists.targets) - traffic.received(); more > 0)
      traffic.receive(peer, more);
  }
  lists.sources.insert(lists.sources.end(), staying.sources.begin(), staying.sources.end());
  lists.targets.insert(lists.targets.end(), staying.targets.begin(), staying.targets.end());
  lists.is_local = owners.boxes.size() == 1 && lists.traffic.sent() == 0;
  return lists;
}

std::string describe(const CellBox& box) {
  return fmt::format("{} cells from ({})", fmt::join(box.extent().counts, " x "), fmt::join(box.lower, ", "));
}

}  // namespace

void list_cells(const Lattice& lattice, const std::array<Index, 3>& first, const Extent& counts,
                std::vector<Index>& indices) {
  for (Index k = 0; k < counts[2]; ++k) {
    for (Index j = 0; j < counts[1]; ++j) {
      const Index start = lattice.cell_at({first[0], first[1] + j, first[2] + k}).index;
      for (Index i = 0; i < counts[0]; ++i) indices.push_back(start + i);
    }
  }
}

CellBox CellBox::overlap_with(const CellBox& other) const {
  CellBox both;
  for (int axis = 0; axis < 3; ++axis) {
    both.lower[axis] = std::max(lower[axis], other.lower[axis]);
    both.upper[axis] = std::min(upper[axis], other.upper[axis]);
  }
  return both.is_empty() ? CellBox() : both;
}

std::array<Index, 3> Placement::local(const std::array<Index, 3>& at) const {
  std::array<Index, 3> place{};
  for (int axis = 0; axis < 3; ++axis) {
    const Span& span = spans.along[axis];
    place[axis] = at[axis] - span.first - (at[axis] >= span.cut_at ? span.cut : 0);
  }
  return place;
}

bool Placement::ends_with(Count cells, int axis) const {
  return spans.along[axis].global(lattice.cells[axis] - 1) == cells - 1;
}

Placement Placement::parents(const Extent& fine, const Extent& coarse) const {
  Placement above = *this;
  Extent counts = lattice.extent();
  for (int axis = 0; axis < 3; ++axis) {
    if (coarse[axis] == fine[axis]) continue;
    Span& span = above.spans.along[axis];
    const bool has_last = span.period == 0 && ends_with(fine[axis], axis);
    counts.counts[axis] = has_last ? coarse[axis] - (fine[axis] - counts[axis]) / 2 : counts[axis] / 2;
    span = {span.first / 2, span.cut > 0 ? span.cut_at / 2 : Span().cut_at, span.cut / 2, span.period / 2};
  }
  above.lattice = Lattice(counts, {lattice.wraps(0), lattice.wraps(1), lattice.wraps(2)});
  return above;
}

Placement Placement::faces(int axis) const { return {Lattice(lattice.faces(axis), {}), spans}; }

Partition Partition::agree(Communicator& ranks, const Extent& cells, const std::array<Count, 3>& first,
                           const Extent& counts) {
  CellBox own;
  for (int axis = 0; axis < 3; ++axis) {
    if (first[axis] < 0 || counts[axis] < 0 || first[axis] > cells[axis] ||
        counts[axis] > cells[axis] - first[axis]) {
      throw InputError(fmt::format("box: along {}, {} cells from cell {} do not lie within the grid's {}",
                                   static_cast<char>('x' + axis), counts[axis], first[axis], cells[axis]));
    }
    own.lower[axis] = static_cast<Index>(first[axis]);
    own.upper[axis] = static_cast<Index>(first[axis] + counts[axis]);
  }
  const char* echo = std::getenv("GRAPHSOLVE_HALOS_TO_SELF");
  const Partition partition{cells,
                            {},
                            ranks.gather(own.is_empty() ? CellBox() : own),
                            ranks.rank(),
                            ranks.count() == 1 && echo != nullptr && echo == std::string("1")};
  Count covered = 0;
  for (int other = 0; other < ranks.count(); ++other) {
    const CellBox shared = own.overlap_with(partition.boxes[other]);
    if (other != ranks.rank() && !shared.is_empty())
      throw InputError(fmt::format("box: it overlaps that of rank {} in {}", other, describe(shared)));
    covered += partition.boxes[other].extent().cells();
  }
  ranks.check_in();
  if (covered != cells.cells())
    throw InputError(fmt::format("box: the ranks' boxes leave a gap: they cover {} of the grid's {} cells",
                                 covered, cells.cells()));
  return partition;
}

Partition Partition::split(const Extent& cells, int ranks, int rank) {
  std::array<int, 3> best{};
  double least_cost = std::numeric_limits<double>::infinity();
  for (int along_z = ranks; along_z > 0; --along_z) {
    for (int along_y = ranks / along_z; along_y > 0; --along_y) {
      if (ranks % (along_y * along_z) != 0) continue;
      const std::array parts{ranks / (along_y * along_z), along_y, along_z};
      // The cost is the largest box with its ghosts. Of equals, the first has the longest rows.
      double cost = 1;
      for (int axis = 0; axis < 3; ++axis)
        cost *= static_cast<double>(std::min(
            cells[axis], ceil_div(cells[axis], parts[axis]) + Count{2} * std::min(parts[axis] - 1, 2)));
      if (cost < least_cost) best = parts;
      least_cost = std::min(least_cost, cost);
    }
  }
  Partition partition{cells, {}, std::vector<CellBox>(ranks), rank};
  for (int n = 0; n < ranks; ++n) {
    const Cell part = cell_from_index(n, best[0], best[1]);
    CellBox& box = partition.boxes[n];
    for (int axis = 0; axis < 3; ++axis) {
      box.lower[axis] = static_cast<Index>(cells[axis] * part.at[axis] / best[axis]);
      box.upper[axis] = static_cast<Index>(cells[axis] * (part.at[axis] + 1) / best[axis]);
    }
    if (box.is_empty()) box = {};
  }
  return partition;
}

Partition Partition::coarser(const Extent& coarse) const {
  Partition above = *this;
  above.cells = coarse;
  // An uneven last cell can be stored only at the end.
  above.echoes =
      echoes && std::ranges::all_of(cells.counts, [](Count count) { return count == 1 || count % 2 == 0; });
  for (CellBox& box : above.boxes) {
    for (int axis = 0; axis < 3; ++axis) {
      if (coarse[axis] == cells[axis]) continue;
      for (Index* at : {&box.lower[axis], &box.upper[axis]})
        *at = static_cast<Index>(std::min<Count>((*at + 1) / 2, coarse[axis]));
    }
    if (box.is_empty()) box = {};
  }
  return above;
}

Partition Partition::faces(int axis) const {
  Partition of_faces = *this;
  ++of_faces.cells.counts[axis];
  for (CellBox& box : of_faces.boxes) box.upper[axis] += box.upper[axis] == cells[axis] ? 1 : 0;
  return of_faces;
}

std::vector<Placement> Partition::placements(Index ghosts) const {
  std::vector<Placement> all;
  for (const CellBox& box : boxes) {
    std::array<Stretch, 3> along{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto count = static_cast<Index>(cells[axis]);
      // A rank without cells stores the first, so that its kernels have something to work on.
      along[axis] =
          stretch_around(box.lower[axis], std::max(box.upper[axis], 1), count, periodic[axis], ghosts);
      if (axis == 0) widen_to_words(along[axis], count);
      if (echoes && periodic[axis] && count % 2 == 0 && count >= 2 * ghosts)
        along[axis] = {{-ghosts, Span().cut_at, 0, count}, count + 2 * ghosts, false};
    }
    const Extent stored(along[0].cells, along[1].cells, along[2].cells);
    for (const Count count : stored.counts) {
      if (count > 1 && stored.cells() + stored.cells() / count > max_kernel_cells)
        throw InputError(fmt::format("box: {} are too many for one rank", describe(box)));
    }
    all.push_back({Lattice(stored, {along[0].wraps, along[1].wraps, along[2].wraps}),
                   {{along[0].span, along[1].span, along[2].span}}});
  }
  return all;
}

std::vector<Placement> Partition::copies() const { return {boxes.size(), Placement{Lattice(cells, periodic)}}; }

RouteLists lists_between(const Partition& owners, const Placement& from, std::span<const Placement> to,
                         bool is_in_place) {
  return lists_for(owners, from, to[owners.rank], is_in_place, [&](int rank) { return pieces_of(to[rank]); });
}

RouteLists lists_of_neighbours(const Partition& owners, std::span<const Placement> stored) {
  const Placement& own = stored[owners.rank];
  return lists_for(owners, own, own, true,
                   [&](int rank) { return pieces_beside(owners, owners.boxes[rank], stored[rank]); });
}

RouteLists lists_to_gather(const Partition& owners, const Placement& from) {
  if (owners.boxes.size() == 1 && !owners.echoes) return lists_between(owners, from, owners.copies());
  std::vector<Count> counts(owners.boxes.size());
  std::ranges::transform(owners.boxes, counts.begin(), [](const CellBox& box) { return box.extent().cells(); });
  RouteLists lists{Traffic::gathering(counts, owners.rank)};
  list_cells(from.lattice, from.local(owners.own().lower), owners.own().extent(), lists.sources);
  for (const Segment& segment : lists.traffic.receives) {
    lists.targets.resize(segment.first, -1);
    const CellBox& box = owners.boxes[segment.peer];
    list_cells(Lattice(owners.cells, {}), box.lower, box.extent(), lists.targets);
  }
  return lists;
}

RouteLists lists_from_copy(const Extent& cells, const Placement& to) {
  const Partition alone = Partition::split(cells, 1, 0);
  return lists_between(alone, alone.copies().front(), {&to, 1});
}

}  // namespace graphsolve
