#pragma once

#include <vector>

#include "solver/preconditioners/schur/link_kernels.hpp"

// The links that lead from one block of a saddle point to the other. They are found on the host.
namespace graphsolve {

/// The links of a matrix with sorted rows.
struct Links {
  CsrView<double> a;
  std::vector<double> diagonal;

  explicit Links(const CsrView<double>& sorted) : a(sorted), diagonal(sorted.rows) {
    for (Index row = 0; row < a.rows; ++row) diagonal[row] = a.at(row, row);
  }

  /// Calls `visit(j, link)` for the rows j that `is_wanted` picks, where both entries are stored.
  void for_each(Index i, const auto& is_wanted, const auto& visit) const {
    for (Index n = a.begin(i); n < a.end(i); ++n) {
      const Index j = a.columns[n];
      const Index mirror = is_wanted(j) ? a.find(j, i) : nowhere;
      if (mirror != nowhere) visit(j, TwoWayLink::of(a.values[n], a.values[mirror], diagonal[i], diagonal[j]));
    }
  }
};

/// A link that no symmetric definite matrix could have, so that its rows lie in different blocks.
struct Crossing {
  /// The size of the link's ratio.
  double strength;
  Index row, other;
  /// Central differences give such links, up to a cell Péclet number of some thousands.
  bool could_be_flow;
};

/// The surest crossing comes first.
std::vector<Crossing> crossings_of(const Links& links);

}  // namespace graphsolve
