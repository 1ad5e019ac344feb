#pragma once

#include "solver/operators/grid/stencil.hpp"

namespace graphsolve {

/// A stencil's rows in CSR, sorted. The pattern does not depend on the values. It writes the values if
/// they are given, else the columns if those are, and else counts each row's entries into `offsets`.
template <class Coefficients>
struct ListStencilRows {
  static constexpr const char* name = "list the stencil's entries";
  Lattice lattice;
  Coefficients coefficients;
  bool is_3d;
  Index* offsets;
  Index* columns;
  double* values;

  struct Entries {
    std::array<Index, 7> columns;
    std::array<double, 7> values;
    int count = 0;

    /// On a periodic axis of two cells, both faces lead to one neighbour.
    GS_HD void add(Index column, double value) {
      int place = 0;
      while (place < count && columns[place] < column) ++place;
      if (place < count && columns[place] == column) {
        values[place] += value;
        return;
      }
      for (int n = count++; n > place; --n) {
        columns[n] = columns[n - 1];
        values[n] = values[n - 1];
      }
      columns[place] = column;
      values[place] = value;
    }
  };

  GS_HD void operator()(const Cell& flat) const {
    const Cell cell = cell_from_index(flat.index, lattice.cells[0], lattice.cells[1]);
    const Entries entries = is_3d ? entries_of<3>(cell) : entries_of<2>(cell);
    if (columns == nullptr && values == nullptr) {
      offsets[cell.index] = entries.count;
      return;
    }
    for (int n = 0; n < entries.count; ++n) {
      if (values != nullptr) {
        values[offsets[cell.index] + n] = entries.values[n];
      } else {
        columns[offsets[cell.index] + n] = entries.columns[n];
      }
    }
  }

  template <int D>
  GS_HD Entries entries_of(const Cell& cell) const {
    const Stencil<Coefficients, D> stencil{lattice, coefficients};
    Entries entries{};
    entries.add(cell.index, stencil.diagonal(cell));
    stencil.for_each_neighbour(stencil.row(cell), cell, [&](double coupling, const Cell& next) {
      if (next.index != cell.index) entries.add(next.index, -coupling);
    });
    return entries;
  }
};

}  // namespace graphsolve
