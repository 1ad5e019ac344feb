#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/preconditioners/split/graphs.hpp"

// The kernels that sum a level's links into those of the next. Each runs over all the places that the coarse
// level has room for.
namespace graphsolve {

/// Links to further neighbours than these are not merged. The operator is the same either way.
inline constexpr Index most_merged_links = 32;

template <class Graph>
struct LinkingKernel {
  using T = typename Graph::T;
  Graph fine;
  Families families;
  CoarseGraph<T> coarse;

  /// The place of `neighbour` among the first `count` of a row, or `count` if it needs a new one.
  GS_HD static Index place_in(const Index* row, Index count, Index neighbour) {
    for (Index place = 0; place < std::min(count, Index{most_merged_links}); ++place) {
      if (row[place] == neighbour) return place;
    }
    return count;
  }
};

/// Also sorts the children, which fixes the order of every sum over them.
template <class Graph>
struct CountLinks : LinkingKernel<Graph> {
  using LinkingKernel<Graph>::families;
  static constexpr const char* name = "count coarse links";

  GS_HD void operator()(const Cell& cell) const {
    const Index parent = cell.index;
    Index* children = families.children + families.offsets[parent];
    const Index size = families.offsets[parent + 1] - families.offsets[parent];
    for (Index n = 1; n < size; ++n) {
      const Index child = children[n];
      Index place = n;
      for (; place > 0 && children[place - 1] > child; --place) children[place] = children[place - 1];
      children[place] = child;
    }
    std::array<Index, most_merged_links> row;
    Index count = 0;
    for (Index n = 0; n < size; ++n) {
      this->fine.for_each_link(children[n], [&](Index next, typename Graph::T /*value*/, Seam /*seam*/) {
        const Index neighbour = families.parents[next];
        if (neighbour == parent || neighbour == nowhere || this->place_in(row.data(), count, neighbour) < count)
          return;
        if (count < most_merged_links) row[count] = neighbour;
        ++count;
      });
    }
    this->coarse.offsets[parent] = count;
  }
};

/// A plain sum of links would be too stiff, since the way between two parents' centres also leads through
/// their insides. So each fine link is put in series with half a link between siblings at either end. That
/// halves it in an even medium, and leaves it alone across a weak axis or a wall.
template <class Graph>
struct SumLinks : LinkingKernel<Graph> {
  using LinkingKernel<Graph>::coarse;
  using T = typename Graph::T;
  static constexpr const char* name = "sum coarse links";
  /// Each fine node's largest link to a sibling.
  const T* inner_links;
  /// The most coarse links that fit.
  Index room;

  struct Row {
    Index begin, count;
    T sink, largest_inner_link;
    NodeBox box;
  };

  GS_HD void operator()(const Cell& cell) const {
    const Index parent = cell.index;
    if (parent >= coarse.counts->numbered) return;
    Row row{coarse.offsets[parent], 0, 0, 0, {}};
    if (!fits(parent)) {
      if (row.begin <= room) coarse.counts->nodes = parent;
      return;
    }
    for (Index n = this->families.offsets[parent]; n < this->families.offsets[parent + 1]; ++n)
      add_child(parent, this->families.children[n], row);
    T links = 0;
    for (Index n = row.begin; n < row.begin + row.count; ++n) {
      if (fits(coarse.neighbours[n])) {
        links += coarse.values[n];
        continue;
      }
      row.sink += coarse.values[n];
      coarse.values[n] = 0;
      coarse.neighbours[n] = parent;
    }
    coarse.sinks[parent] = row.sink;
    coarse.inverse_diagonal[parent] = inverse_or_zero(links > 0 ? links + row.sink : lone_diagonal(row));
    row.box.cell = this->fine.box(this->families.children[this->families.offsets[parent]]).cell;
    coarse.boxes[parent] = row.box;
  }

  /// Dividing by a tiny sink would blow up the rounding errors of the restriction.
  GS_HD static T lone_diagonal(const Row& row) {
    return row.sink > 0 ? std::max(row.sink, 64 * std::numeric_limits<T>::epsilon() * row.largest_inner_link)
                        : 0;
  }

  GS_HD bool fits(Index parent) const { return coarse.offsets[parent + 1] <= room; }

  /// The resistance inside a node's parent, over that of a link that leaves the node.
  GS_HD T inner_share(Index node, T link, T most) const {
    const T inner = inner_links[node];
    return inner > 0 ? std::min(most, link / (2 * inner)) : 0;
  }

  GS_HD void add_child(Index parent, Index child, Row& row) const {
    const NodeBox box = this->fine.box(child);
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) row.box.deepen(axis, box.depth(axis));
    row.largest_inner_link = std::max(row.largest_inner_link, inner_links[child]);
    // A wall is only half a cell away.
    const T sink = this->fine.sink(child);
    row.sink += sink / (1 + inner_share(child, sink, 1));
    this->fine.for_each_link(child, [&](Index next, T link, Seam seam) {
      const Index neighbour = this->families.parents[next];
      if (neighbour == parent) {
        if (box.reaches(this->fine.box(next), seam)) row.box.deepen(seam.axis(), seam.rank() + 1);
        return;
      }
      const T value = link / (1 + (inner_share(child, link, T{0.5}) + inner_share(next, link, T{0.5})));
      if (neighbour == nowhere) {
        row.sink += value;
        return;
      }
      const Index place = this->place_in(coarse.neighbours + row.begin, row.count, neighbour);
      const Index n = row.begin + place;
      const T before = place < row.count ? coarse.values[n] : 0;
      if (!(value < before)) coarse.seams[n] = seam;
      coarse.neighbours[n] = neighbour;
      coarse.values[n] = before + value;
      row.count = std::max(row.count, place + 1);
    });
  }
};

}  // namespace graphsolve
