#pragma once

#include "solver/linalg/block_algebra.hpp"
#include "solver/linalg/long_rows.hpp"
#include "solver/linalg/share.hpp"
#include "solver/preconditioners/amg/recipe.hpp"
#include "solver/preconditioners/amg/transfer_kernels.hpp"

namespace graphsolve {

/// All that new values leave unchanged between one level and the next.
struct Transfer {
  /// For classical coarsening these are each row's role; see classical_kernels.hpp.
  Buffer<Index> aggregates;
  Index block = 1;
  Index vectors = 1;
  Index own_rows = 0;
  Buffer<double> tentative_values{};
  bool is_classical = false;
  /// Only classical coarsening keeps the couplings.
  Buffer<Coupling> couplings{};
  /// See TransferRecipe.
  int steps = 0;
  double damping = 0;
  /// P's patterns after each step but the last, if steps follow only the strong couplings.
  std::vector<DeviceCsr> narrower{};
  /// The patterns of P, R = Pᵀ, A·P and R·A·P.
  DeviceCsr p{}, r{}, ap{}, coarse{};
  /// These two are not cut if the level has blocks.
  SplitProduct to_ap{}, to_coarse{};
  /// See `find_longest_row`.
  Index longest_of_a = 0, longest_of_r = 0;

  struct Blocks {
    BlockPattern p, r, ap, coarse;
  };
  /// A level with blocks has these patterns too. A·P then has no other.
  std::optional<Blocks> blocks{};
  /// On several ranks P and A·P end with the ghosts' rows, whose values come by these routes.
  Route ghosts_of_p{}, ghosts_of_ap{};
  std::unique_ptr<RowShare> coarse_share{};

  Tentative tentative() const { return {aggregates.data(), block, vectors, tentative_values.data(), own_rows}; }

  /// The doubles that computing its values takes.
  Count scratch_size() const {
    const Count product = blocks ? blocks->ap.nonzeros() : ap.nonzeros();
    return std::max(product, p.rows + (steps > 1 || blocks ? p.nonzeros() : 0));
  }
};

/// A level, as its coarsening sees it.
struct FineLevel {
  CsrView<double> a;
  /// ±1/√|aᵢᵢ|. Coarsening overwrites them.
  View<double> inverse_roots;
  /// Either may be null.
  const RowShare* share;
  const BlockPattern* blocks;
};

/// The result is empty if coarsening stalls. Otherwise `near_null` becomes the coarse level's.
std::optional<Transfer> plan_transfer(Executor& executor, const FineLevel& level, NearNullSpace& near_null,
                                      const TransferRecipe& recipe);

/// Adds the patterns of R, A·P and R·A·P to that of P. Returns false if the last would have over `most`
/// entries, or A·P far more. `places` are those of P's columns.
bool find_product_patterns(Executor& executor, Transfer& transfer, const PatternView& a, Count coarse_rows,
                           Count most, const RowShare* share, ColumnPlaces& places);

}  // namespace graphsolve
