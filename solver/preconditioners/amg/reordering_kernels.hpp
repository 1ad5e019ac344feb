#pragma once

#include "solver/linalg/csr_view.hpp"

// An `order` lists the old rows in their new sequence, and `ranks` is its inverse.
namespace graphsolve {

struct Scatter {
  Tally entries, far;

  GS_HD void merge(const Scatter& other) {
    entries.merge(other.entries);
    far.merge(other.far);
  }
};

/// In every `spacing`-th row, counts the entries whose columns are far from all those of the row before.
struct MeasureScatter : StoresTotal<Scatter> {
  static constexpr const char* name = "measure scatter";
  PatternView a;
  Index spacing;

  GS_HD void operator()(const Cell& sample, Scatter& scatter) const {
    constexpr Index near = 64;
    constexpr Index most_entries = 64;
    const Index row = sample.index * spacing + 1;
    const auto end_of = [&](Index of) { return std::min(a.end(of), a.begin(of) + most_entries); };
    for (Index n = a.begin(row); n < end_of(row); ++n) {
      if (a.columns[n] == row) continue;
      bool is_near = std::abs(a.columns[n] - row) <= near;
      for (Index before = a.begin(row - 1); before < end_of(row - 1); ++before)
        is_near = is_near || std::abs(a.columns[n] - a.columns[before]) <= near;
      scatter.entries.add(1);
      scatter.far.add(is_near ? 0 : 1);
    }
  }
};

/// Nodes in no aggregate have no neighbours to stay near, and are shared out evenly.
struct AdoptLoneNodes {
  static constexpr const char* name = "adopt lone nodes";
  Index* labels;
  Index aggregates;

  GS_HD void operator()(const Cell& node) const {
    if (labels[node.index] == nowhere) labels[node.index] = node.index % aggregates;
  }
};

struct Renumber {
  static constexpr const char* name = "renumber";
  const Index* ranks;
  Index* labels;

  GS_HD void operator()(const Cell& node) const { labels[node.index] = ranks[labels[node.index]]; }
};

/// The matrix has all rows of one component before those of the next.
struct OrderByNode {
  static constexpr const char* name = "order by node";
  Index block;
  Index nodes;
  Index* order;

  GS_HD void operator()(const Cell& row) const {
    order[row.index] = row.index % block * nodes + row.index / block;
  }
};

struct InvertOrder {
  static constexpr const char* name = "invert order";
  const Index* order;
  Index* ranks;

  GS_HD void operator()(const Cell& cell) const { ranks[order[cell.index]] = cell.index; }
};

/// Entries keep their sequence within a row, so each row's sum keeps its bits. Without `columns`, it only
/// counts.
struct ListReorderedRows {
  static constexpr const char* name = "list reordered rows";
  CsrView<double> a;
  const Index* order;
  const Index* ranks;
  Index* offsets;
  Index* columns;

  GS_HD void operator()(const Cell& row) const {
    const Index first = a.offsets[order[row.index]];
    const Index count = a.offsets[order[row.index] + 1] - first;
    if (columns == nullptr) {
      offsets[row.index] = count;
      return;
    }
    for (Index n = 0; n < count; ++n) columns[offsets[row.index] + n] = ranks[a.columns[first + n]];
  }
};

struct ReorderValues {
  static constexpr const char* name = "reorder A";
  int lanes;
  CsrView<double> a;
  const Index* order;
  PatternView reordered;
  double* values;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const Index shift = a.offsets[order[row]] - reordered.begin(row);
    for_each_entry(reordered, row, group, [&](Index n) { values[n] = a.values[n + shift]; });
  }
};

struct ReorderVector {
  static constexpr const char* name = "reorder a vector";
  const Index* order;
  const double* from;
  double* to;
  bool back;

  GS_HD void operator()(const Cell& cell) const {
    const Index old_row = order[cell.index];
    to[back ? old_row : cell.index] = from[back ? cell.index : old_row];
  }
};

}  // namespace graphsolve
