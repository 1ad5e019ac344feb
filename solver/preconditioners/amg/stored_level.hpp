#pragma once

#include "solver/linalg/diagonals.hpp"
#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/amg/shared_rows.hpp"
#include "solver/preconditioners/amg/transfer.hpp"

namespace graphsolve {

/// A level in FP64, as a refresh works on it. Coarse levels are computed in FP64 and only then rounded, because
/// their row sums are small differences.
struct ExactLevel {
  /// Empty on the finest level, if that has the matrix's.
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
  /// Set while the ranks share the levels.
  const RowShare* share = nullptr;
  /// It has the matrix's own entries.
  bool is_finest = false;
  /// Set if a node has several unknowns, unless ranks share the level. The pattern may lack entries of them.
  std::optional<BlockPattern> blocks{};
  bool has_full_blocks = false;
  /// Unless it is empty, `values` lie by these diagonals.
  Buffer<Index> distances{};
  /// Set if the next level is this one again, gathered or regrouped.
  std::unique_ptr<CopiedRows> copy{};
  LevelSize size{};
  Buffer<T> values{}, vectors{};
  /// The same vectors for several right-hand sides, once they are needed.
  Buffer<RowPack<T>> packs{};
  /// In all but the coarsest level.
  std::optional<Transfer> transfer{};
  Buffer<T> p_values{}, r_values{};
  /// In a coarsest level that is small enough.
  Buffer<double> inverse{};
  ExactLevel exact{};

  DiagonalPattern diagonals() const {
    return {distances.data(), static_cast<Index>(distances.size()), pattern.rows};
  }
  /// Of a level that has one.
  const Transfer& to_coarse() const {
    return transfer.value();  // NOLINT(bugprone-unchecked-optional-access)
  }
  /// Without the ghosts' rows.
  CsrView<T> prolongator() const {
    CsrView<T> p = to_coarse().p.with(p_values);
    p.rows = pattern.rows;
    return p;
  }
};

}  // namespace graphsolve
