#pragma once

#include "solver/linalg/csr_view.hpp"

namespace graphsolve {

/// The entries (i, j) and (j, i), each over its own row's diagonal.
struct CouplingPair {
  double own, mirror;

  GS_HD static CouplingPair of(const CsrView<double>& a, Index i, Index j, double diagonal) {
    // Another rank's row is taken to be as a central flow would make it.
    if (j >= a.rows) return {a.at(i, j) / diagonal, -1};
    const double other = a.at(j, j);
    return {a.at(i, j) / diagonal, other != 0 ? a.at(j, i) / other : 0};
  }
  /// Central differences of a fast flow give the two opposite signs. This much diffusion clears the positive
  /// one.
  GS_HD double lacking_diffusion() const { return (own < 0) != (mirror < 0) ? std::max(own, mirror) : 0; }
};

/// Adds the lacking diffusion, which leaves each row's sum as it was.
struct Upwind {
  static constexpr const char* name = "upwind the flow";
  CsrView<double> a;
  double* values;

  GS_HD void operator()(const Cell& cell) const {
    const Index i = cell.index;
    const double diagonal = a.at(i, i);
    for (Index n = a.offsets[i]; n < a.offsets[i + 1]; ++n) values[n] = a.values[n];
    if (diagonal == 0) return;
    for (Index n = a.begin(i); n < a.end(i); ++n) {
      const Index j = a.columns[n];
      if (j == i || (j < a.rows && a.is_dense(j)) || first_position(i, j) != n) continue;
      const double added = diagonal * CouplingPair::of(a, i, j, diagonal).lacking_diffusion();
      values[n] -= added;
      values[first_position(i, i)] += added;
    }
  }

  GS_HD Index first_position(Index row, Index column) const {
    Index n = a.begin(row);
    while (a.columns[n] != column) ++n;
    return n;
  }
};

}  // namespace graphsolve
