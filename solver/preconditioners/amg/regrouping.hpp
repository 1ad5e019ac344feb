#pragma once

#include <optional>

#include "solver/linalg/csr.hpp"
#include "solver/linalg/share.hpp"

namespace graphsolve {

/// A new numbering of shared rows, in which a rank's rows hang together.
struct Regrouping {
  /// Each rank's rows start at these numbers, as in a RowShare.
  std::vector<Count> starts;
  /// The old number of each of this rank's new rows.
  std::vector<Count> old_numbers;
  /// The new number of each of its old rows and ghosts.
  std::vector<Count> new_numbers;
};

/// The call is collective. Aggregates stay within a rank, so they cannot form where neighbours are scattered
/// over the ranks. This grows clusters of nodes around seeds, and gives each to its seed's rank. The result is
/// empty unless the rows are scattered and the clusters are much less so.
std::optional<Regrouping> regroup(const RowShare& share, const PatternView& own, Index block);

}  // namespace graphsolve
