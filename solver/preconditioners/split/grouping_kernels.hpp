#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/linalg/disjoint_sets.hpp"
#include "solver/preconditioners/split/joining.hpp"

// The kernels that group a coarse level's nodes. Each runs over all the places that the level has room for.
namespace graphsolve {

template <class T>
struct GroupingKernel {
  CoarseGraph<T> fine;
  /// `parents` first holds the disjoint sets.
  NodeFamilies families;
  /// These are scratch, with a place for each fine node. `numbers` has one place more.
  T* largest_links;
  Index* numbers;
  Index* birth_order;
};

template <class T>
struct FindLargestLinks : GroupingKernel<T> {
  static constexpr const char* name = "largest links";

  GS_HD void operator()(const Cell& node) const {
    if (node.index >= this->fine.nodes()) return;
    this->largest_links[node.index] = largest_link(this->fine, node.index);
    this->families.parents[node.index] = node.index;
  }
};

template <class T>
struct JoinNodes : GroupingKernel<T> {
  static constexpr const char* name = "join along strong links";
  bool splits;
  CellPacking packing;
  /// Unless it is zero, no parent may span two tiles, which so many halvings of every axis make.
  int tile_halvings;

  GS_HD void operator()(const Cell& cell) const {
    const Index node = cell.index;
    if (node >= this->fine.nodes() || this->largest_links[node] == 0) return;
    const DisjointSets sets{this->families.parents};
    const NodeBox box = this->fine.box(node);
    Joining<T, const DisjointSets> joining(sets, node, this->largest_links[node], strong_share_of_nodes,
                                           splits);
    this->fine.for_each_link(node, {}, [&](Index next, T link, Seam seam) {
      const NodeBox other = this->fine.box(next);
      bool may_join = next != node;
      GS_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        may_join = may_join && (tile_halvings == 0 || packing.joins(box.cell, other.cell, axis, tile_halvings));
      if (!may_join) return;
      joining.consider(next, this->largest_links[next], link, seam.rank(),
                       [&] { return box.reaches(other, seam) && box.merges_with(other, packing); });
    });
    joining.finish();
  }
};

template <class T>
struct CountParents : GroupingKernel<T>, CountsParents {
  static constexpr const char* name = "count the parents";

  GS_HD void operator()(const Cell& cell, Tally& roots) const {
    const Index node = cell.index;
    Index is_counted = 0;
    if (node < this->fine.nodes()) {
      const Index root = DisjointSets{this->families.parents}.root_of(node);
      store_shared(this->families.parents[node], root);
      is_counted = root == node && this->largest_links[node] > 0 ? 1 : 0;
    }
    this->numbers[node] = is_counted;
    roots.add(is_counted);
  }
};

/// Turns roots into the parents' numbers, and counts each parent's children.
template <class T>
struct NumberParents : GroupingKernel<T> {
  static constexpr const char* name = "number the parents";
  /// The most parents that fit.
  Index room;

  GS_HD void operator()(const Cell& node) const {
    if (node.index >= this->fine.nodes()) return;
    Index& parent = this->families.parents[node.index];
    const Index number = this->numbers[parent];
    parent = this->numbers[parent + 1] > number && number < room ? number : nowhere;
    if (parent != nowhere) this->birth_order[node.index] = increment_shared(this->families.offsets[parent]);
  }
};

/// Lists the children in `numbers`, in no fixed order.
template <class T>
struct ListChildren : GroupingKernel<T> {
  using GroupingKernel<T>::families;
  static constexpr const char* name = "list the children";
  /// The inner links take the place of the largest links.
  InnerLink<T>* inner_links;

  GS_HD void operator()(const Cell& node) const {
    if (node.index >= this->fine.nodes()) return;
    const Index parent = families.parents[node.index];
    if (parent == nowhere) {
      inner_links[node.index] = {0};
      return;
    }
    inner_links[node.index] = inner_link(this->fine, node.index, [&](Index next, Seam /*seam*/) {
      return next != node.index && families.parents[next] == parent;
    });
    this->numbers[families.offsets[parent] + this->birth_order[node.index]] = node.index;
  }
};

/// Sorting fixes the order of every sum over a family.
template <class T>
struct SortChildren : GroupingKernel<T> {
  using GroupingKernel<T>::families;
  static constexpr const char* name = "sort the children";

  GS_HD void operator()(const Cell& node) const {
    if (node.index >= this->fine.nodes()) return;
    const Index parent = families.parents[node.index];
    if (parent == nowhere) return;
    const Index begin = families.offsets[parent];
    const Index end = families.offsets[parent + 1];
    Index place = begin;
    for (Index n = begin; n < end; ++n) place += this->numbers[n] < node.index ? 1 : 0;
    families.children[place] = node.index;
  }
};

}  // namespace graphsolve
