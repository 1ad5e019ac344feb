#pragma once

#include "solver/linalg/share.hpp"
#include "solver/linalg/sparse_algebra.hpp"
#include "solver/preconditioners/amg/recipe.hpp"
#include "solver/preconditioners/amg/strength_kernels.hpp"

namespace graphsolve {

struct Aggregates {
  /// Aggregates are numbered in the order of their roots, which keeps neighbours near in memory. Some nodes
  /// have `nowhere`.
  Buffer<Index> of_node;
  Index count = 0;
  Buffer<Coupling> couplings;
};

/// The matrix by which couplings are rated.
struct Guide {
  CsrView<double> a;
  /// A node has so many rows.
  Index block;
  /// ±1/√|aᵢᵢ|. They are left with zeros in the rows that were set aside.
  double* inverse_roots;
  const Share* share = nullptr;
  bool sets_rows_aside = true;
};

Buffer<Coupling> rate_couplings(Executor& executor, const Guide& guide, const TransferRecipe& recipe);

/// Groups the nodes along their strong couplings. The result depends on the matrix alone.
Aggregates aggregate(Executor& executor, const Guide& guide, const TransferRecipe& recipe);

inline bool is_worth_a_level(Count coarse_rows, Count rows) {
  return coarse_rows > 0 && 5 * coarse_rows <= 4 * rows;
}

/// Groups the rows as if every entry were a strong coupling.
Aggregates aggregate_pattern(Executor& executor, const PatternView& pattern);

/// Row n lists the nodes that are labelled n, in order.
DeviceCsr members_of(Executor& executor, View<const Index> labels, Index count);

}  // namespace graphsolve
