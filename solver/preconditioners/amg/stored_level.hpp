#pragma once

#include "solver/linalg/diagonals.hpp"
#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/amg/shared_rows.hpp"
#include "solver/preconditioners/amg/transfer.hpp"

namespace graphsolve {

/// A level in FP64, as a refresh works on it. Coarse levels are computed in FP64 and only then rounded, because
/// their row sums are small differences.
struct ExactLevel {
  /// The finest level has none, unless its flow is upwinded.
  Buffer<double> values{};
  Buffer<double> row_arrays{};
  /// See LevelRegions.
  Buffer<Index> labels{};

  double* magnitudes() const { return row_arrays.data(); }
  double* inverse_roots() const { return magnitudes() + row_arrays.size() / 3; }
  double* inverse_diagonal() const { return inverse_roots() + row_arrays.size() / 3; }
};

template <class T>
struct StoredLevel {
  PatternView pattern;
  /// Only a level that the ranks share has this.
  const RowShare* share = nullptr;
  /// The level has the matrix's own entries.
  bool is_finest = false;
  /// A level has blocks if a node has several unknowns, unless ranks share it. The pattern may lack entries of
  /// them.
  std::optional<BlockPattern> blocks{};
  bool has_full_blocks = false;
  /// Unless it is empty, `values` lie by these diagonals.
  Buffer<Index> distances{};
  /// A level has a copy if the next is the same level again, gathered or regrouped.
  std::unique_ptr<CopiedRows> copy{};
  LevelSize size{};
  Buffer<T> values{}, vectors{};
  /// The same vectors for several right-hand sides, once they are needed.
  Buffer<RowPack<T>> packs{};
  /// The coarsest level has no transfer, and nor has one with a copy.
  std::optional<Transfer> transfer{};
  Buffer<T> p_values{}, r_values{};
  /// Only a coarsest level that is small enough has an inverse.
  Buffer<double> inverse{};
  ExactLevel exact{};

  DiagonalPattern diagonals() const {
    return {distances.data(), static_cast<Index>(distances.size()), pattern.rows};
  }
  /// The level must have a transfer.
  const Transfer& to_coarse() const {
    return transfer.value();  // NOLINT(bugprone-unchecked-optional-access)
  }
  /// The view leaves out the ghosts' rows.
  CsrView<T> prolongator() const {
    CsrView<T> p = to_coarse().p.with(p_values);
    p.rows = pattern.rows;
    return p;
  }
};

}  // namespace graphsolve
