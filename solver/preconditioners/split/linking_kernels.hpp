#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/preconditioners/split/graphs.hpp"
#include "solver/preconditioners/split/link_queue.hpp"

// The kernels that sum a level's links into those of the next. Each runs over all the places that the coarse
// level has room for.
namespace graphsolve {

/// Merging two links gives the one to the lower neighbour, or their sum if they lead to the same.
struct BareLink {
  Index neighbour;

  GS_HD void merge(const BareLink& other) { neighbour = std::min(neighbour, other.neighbour); }
};

struct SummedLink {
  Index neighbour;
  /// A sum keeps the seam of its larger part.
  Seam seam{};
  /// Floats add up exactly in it, so both ends of a link round to the same value.
  double value = 0;

  GS_HD void merge(const SummedLink& other) {
    if (other.neighbour != neighbour) {
      if (other.neighbour < neighbour) *this = other;
      return;
    }
    if (other.value > value || (other.value == value && other.seam.bits < seam.bits)) seam = other.seam;
    value += other.value;
  }
};

template <class Graph, class Families>
struct LinkingKernel : FamilyLanes {
  using T = typename Graph::T;
  Graph fine;
  Families families;
  CoarseGraph<T> coarse;
};

/// Calls `take` in every lane with each merged link of a coarse node, by rising neighbour. The group's scratch
/// holds the lanes' filled queues, and `offer_all(lane)` fills one again.
template <class Link, class Group, class OfferAll, class Take>
GS_HD void for_each_merged(const Group& group, const OfferAll& offer_all, const Take& take) {
  auto* queues = static_cast<LinkQueue<Link>*>(group.scratch);
  for (Index last = nowhere;;) {
    const Link link =
        group.merge([&](int lane) { return queues[lane].first_after(last, [&] { offer_all(lane); }); });
    if (link.neighbour == no_neighbour) return;
    take(link);
    last = link.neighbour;
  }
}

template <class Graph, class Families>
struct CountLinks : LinkingKernel<Graph, Families> {
  using T = typename Graph::T;
  static constexpr const char* name = "count coarse links";
  static constexpr std::size_t scratch_per_lane = sizeof(LinkQueue<BareLink>);

  template <class Group>
  GS_HD void operator()(Index parent, const Group& group) const {
    auto* queues = static_cast<LinkQueue<BareLink>*>(group.scratch);
    const auto offer_all = [&](int lane) {
      this->families.for_each_child(parent, this->of_children(lane), [&](const auto& child) {
        this->fine.for_each_link(child, this->of_links(lane), [&](Index next, T /*value*/, Seam /*seam*/) {
          if (const Index neighbour = this->families.parents[next]; neighbour != parent)
            queues[lane].offer({neighbour});
        });
      });
    };
    Index count = 0;
    if (parent < this->coarse.counts->numbered) {
      group.run([&](int lane) {
        queues[lane].restart(nowhere);
        offer_all(lane);
      });
      for_each_merged<BareLink>(group, offer_all, [&](const BareLink& /*link*/) { ++count; });
    }
    if (group.leads()) this->coarse.offsets[parent] = count;
  }
};

/// What a coarse node takes from its children, besides links.
template <class T>
struct Inheritance {
  T sink = 0;
  T largest_inner_link = 0;
  NodeBox box;

  GS_HD void merge(const Inheritance& other) {
    sink += other.sink;
    largest_inner_link = std::max(largest_inner_link, other.largest_inner_link);
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) box.deepen(axis, other.box.depth(axis));
  }
};

/// A plain sum of links would be too stiff, since the way between two parents' centres also leads through their
/// insides. So each fine link is put in series with half a link between siblings at either end. That halves it
/// in an even medium, and leaves it alone across a weak axis or a wall. Halving a link only where its parent is
/// thicker along its axis would nearly double the iterations in a spiral channel.
template <class Graph, class Families>
struct SumLinks : LinkingKernel<Graph, Families> {
  using LinkingKernel<Graph, Families>::coarse;
  using T = typename Graph::T;
  using Queue = LinkQueue<SummedLink>;
  static constexpr const char* name = "sum coarse links";
  static constexpr std::size_t scratch_per_lane = sizeof(Queue);
  const InnerLink<T>* inner_links;
  /// The most coarse links that fit.
  Index room;

  template <class Group>
  GS_HD void operator()(Index parent, const Group& group) const {
    const Index numbered = coarse.counts->numbered;
    if (parent >= numbered) return;
    Index place = coarse.offsets[parent];
    if (!fits(parent)) {
      if (place <= room && group.leads()) coarse.counts->nodes = parent;
      return;
    }
    const bool all_fit = fits(numbered - 1);
    auto* queues = static_cast<Queue*>(group.scratch);
    Inheritance<T> own = group.merge([&](int lane) {
      queues[lane].restart(nowhere);
      return visit_children(parent, lane, queues[lane]);
    });
    T links = 0;
    const auto offer_all = [&](int lane) { visit_children(parent, lane, queues[lane]); };
    for_each_merged<SummedLink>(group, offer_all, [&](const SummedLink& link) {
      const bool is_kept = all_fit || fits(link.neighbour);
      const auto value = static_cast<Stored<T>>(is_kept ? static_cast<T>(link.value) : 0);
      links += static_cast<T>(value);
      if (!is_kept) own.sink += static_cast<T>(link.value);
      if (group.leads()) {
        coarse.neighbours[place] = is_kept ? link.neighbour : parent;
        coarse.values[place] = value;
        coarse.seams[place] = link.seam;
      }
      ++place;
    });
    if (!group.leads()) return;
    coarse.sinks[parent] = own.sink;
    coarse.inverse_diagonal[parent] = inverse_or_zero(links > 0 ? links + own.sink : lone_diagonal(own));
    coarse.boxes[parent] = {this->fine.cell_of(this->families.any_child(parent)), own.box.depths};
  }

  /// Dividing by a tiny sink would blow up the rounding errors of the restriction.
  GS_HD static T lone_diagonal(const Inheritance<T>& own) {
    return own.sink > 0 ? std::max(own.sink, 64 * std::numeric_limits<T>::epsilon() * own.largest_inner_link)
                        : 0;
  }

  GS_HD bool fits(Index parent) const { return coarse.offsets[parent + 1] <= room; }

  /// The resistance inside a node's parent, over that of a link that leaves the node.
  GS_HD static T inner_share(T inner_link, T link, T most) {
    if (!(inner_link > 0)) return 0;
    // A division takes a GPU many steps, and even media need none.
    return link >= 2 * most * inner_link ? most : link / (2 * inner_link);
  }

  GS_HD Inheritance<T> visit_children(Index parent, int lane, Queue& queue) const {
    const LaneShare share = this->of_links(lane);
    Inheritance<T> own;
    this->families.for_each_child(parent, this->of_children(lane), [&](const auto& child) {
      const NodeBox box = this->fine.box(Graph::index_of(child));
      const InnerLink<T> inside = inner_links[Graph::index_of(child)];
      const T inner = inside.beside_links();
      // A wall is only half a cell away.
      const T sink = share.first == 0 ? this->fine.sink(child) : 0;
      own.merge({sink > 0 ? sink / (1 + inner_share(inside.beside_sink(), sink, 1)) : 0, inner, box});
      this->fine.for_each_link(child, share, [&](Index next, T link, Seam seam) {
        const Index neighbour = this->families.parents[next];
        const T inner_there = inner_links[next].beside_links();
        const NodeBox box_there = this->fine.box(next);
        if (neighbour == parent) {
          if (box.reaches(box_there, seam)) own.box.deepen(seam.axis(), seam.rank() + 1);
          return;
        }
        // A little less than half saves layered media a few per cent of their iterations. On every level it
        // would add up, and cost long channels a fifth more.
        constexpr auto most = static_cast<T>(std::is_same_v<Families, CellFamilies> ? 0.45 : 0.5);
        const T value = link / (1 + (inner_share(inner, link, most) + inner_share(inner_there, link, most)));
        if (neighbour == nowhere) own.sink += value;
        queue.offer({neighbour, seam, value});
      });
    });
    return own;
  }
};

}  // namespace graphsolve
