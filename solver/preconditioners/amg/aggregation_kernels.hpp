#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/preconditioners/amg/strength_kernels.hpp"

// Aggregates grow around roots that are more than two mutual couplings apart. A node's label is its root, or
// `nowhere`.
namespace graphsolve {

struct ElectionKernel {
  /// Any other key is a candidate's rank.
  static constexpr std::uint32_t out = 0;
  static constexpr std::uint32_t root = ~0U;

  NodeGraph graph;
  std::uint32_t* keys;
  /// The highest key within one coupling.
  std::uint32_t* nearby;

  GS_HD std::uint32_t highest_around(Index node, const std::uint32_t* values) const {
    std::uint32_t highest = values[node];
    graph.for_each_mutual(node, [&](Index other) { highest = std::max(highest, values[other]); });
    return highest;
  }
};

struct Nominate : ElectionKernel {
  static constexpr const char* name = "nominate roots";

  GS_HD void operator()(const Cell& node) const {
    bool is_coupled = false;
    graph.for_each_mutual(node.index, [&](Index /*other*/) { is_coupled = true; });
    keys[node.index] = is_coupled ? shuffled(node.index) + 1 : out;
    nearby[node.index] = keys[node.index];
  }
};

struct SpreadKeys : ElectionKernel {
  static constexpr const char* name = "spread keys";

  GS_HD void operator()(const Cell& node) const {
    // A root nearby stays the highest, and no candidate returns where all are out.
    std::uint32_t& highest = nearby[node.index];
    if (highest != root && highest != out) highest = highest_around(node.index, keys);
  }
};

/// Counts the candidates that are left.
struct Elect : ElectionKernel, StoresTotal<Tally> {
  static constexpr const char* name = "elect roots";

  GS_HD void operator()(const Cell& node, Tally& undecided) const {
    std::uint32_t& key = keys[node.index];
    if (key == out || key == root) return;
    const std::uint32_t highest = highest_around(node.index, nearby);
    if (highest == key) {
      key = root;
    } else if (highest == root) {
      key = out;
    } else {
      undecided.add(1);
    }
  }
};

struct JoinRoots : ElectionKernel {
  static constexpr const char* name = "join roots";
  Index* labels;

  GS_HD void operator()(const Cell& cell) const {
    const Index node = cell.index;
    Index label = nowhere;
    graph.for_each_mutual(node, [&](Index other) { label = keys[other] == root ? other : label; });
    labels[node] = keys[node] == root ? node : label;
  }
};

/// An unlabelled node joins the aggregate that pulls it hardest, among the first few it meets.
struct JoinNeighbours {
  static constexpr const char* name = "join neighbours";
  NodeGraph graph;
  const Index* labels;
  Index* new_labels;
  /// A node that has strong couplings and still finds none becomes a root.
  bool is_last_chance;

  GS_HD void operator()(const Cell& cell) const {
    const Index node = cell.index;
    new_labels[node] = labels[node] != nowhere ? labels[node] : choose(node);
  }

  GS_HD Index choose(Index node) const {
    constexpr int most = 8;
    std::array<Index, most> choices{};
    std::array<Index, most> pulls{};
    int count = 0;
    bool is_coupled = false;
    graph.for_each_link(node, [&](Index /*row*/, Index n, Index other) {
      const Index strength = graph.couplings[n].strength;
      is_coupled = is_coupled || strength != 0;
      if (strength == 0 || graph.is_ghost(other) || labels[other] == nowhere) return;
      int place = 0;
      while (place < count && choices[place] != labels[other]) ++place;
      if (place == most) return;
      count = std::max(count, place + 1);
      choices[place] = labels[other];
      pulls[place] += strength;
    });
    if (count == 0) return is_last_chance && is_coupled ? node : nowhere;
    int best = 0;
    for (int place = 1; place < count; ++place) best = pulls[place] > pulls[best] ? place : best;
    return choices[best];
  }
};

struct MarkRoots {
  static constexpr const char* name = "mark roots";
  const Index* labels;
  Index* marks;

  GS_HD void operator()(const Cell& node) const {
    marks[node.index] = labels[node.index] == node.index ? 1 : 0;
  }
};

struct NumberAggregates {
  static constexpr const char* name = "number aggregates";
  const Index* root_numbers;
  Index* labels;

  GS_HD void operator()(const Cell& node) const {
    if (labels[node.index] != nowhere) labels[node.index] = root_numbers[labels[node.index]];
  }
};

}  // namespace graphsolve
