#pragma once

#include "graphs/ranks/network.hpp"
#include "solver/linalg/csr.hpp"
#include "solver/linalg/share.hpp"
#include "solver/preconditioners/amg/regrouping.hpp"

namespace graphsolve {

// What algebraic multigrid needs of other ranks' rows. Patterns pass between the hosts, once. Values follow
// them on routes, so a refresh stays on the device. All of these are collective.

/// In these two, `share` may be null.
inline Count on_all_ranks(const RowShare* share, Count own) {
  return share != nullptr ? share->network->communicator().total(own) : own;
}
inline ColumnPlaces coarse_places(const RowShare* share, Count own_rows) {
  return {share != nullptr ? starts_of(share->network->communicator(), own_rows)[share->network->rank()] : 0,
          own_rows};
}

/// Appends the rows of the ghosts to a pattern of own rows, sorted. Their columns get places among `columns`.
/// Returns the route that fills their values, within one array.
Route append_ghost_rows(const RowShare& rows, DeviceCsr& pattern, ColumnPlaces& columns);

/// For each ghost in turn, the `width` values that `values_of(row, values)` appends on the rank that owns it.
std::vector<double> fetch_for_ghosts(const RowShare& rows, Index width,
                                     const std::function<void(Index, std::vector<double>&)>& values_of);

/// A level's rows on other ranks than those that own them.
struct CopiedRows {
  DeviceCsr pattern;
  /// A whole copy has no share.
  std::unique_ptr<RowShare> share{};
  /// These bring the copy a value for each row and for each entry, and take a vector back, with its ghosts.
  Route rows, entries, back;

  /// Every rank gets all of a small level.
  CopiedRows(const RowShare& original, const PatternView& own);
  CopiedRows(const RowShare& original, const PatternView& own, const Regrouping& regrouping);
};

}  // namespace graphsolve
