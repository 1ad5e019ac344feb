#pragma once

#include <cstdint>

#include "solver/linalg/balance.hpp"
#include "solver/linalg/csr_view.hpp"

// When a matrix's row counts as summing to zero. All figures are shares of the row's absolute sum.
namespace graphsolve {

/// What adding up a short row and saving it with 15 digits can leave.
inline constexpr double least_row_error = 4e-15;
/// What assembly in FP64 can leave, with either sign.
inline constexpr double assembly_row_error = 1e-13;
/// What saving four digits can leave.
inline constexpr double saved_row_error = 1e-3;

struct RowSum {
  Balance<> entries;
  double diagonal = 0;
  Index length = 0;

  GS_HD static RowSum of(const CsrView<double>& a, Index row) {
    RowSum sum;
    const Index end = a.offsets[row + 1];
    for (Index n = a.offsets[row]; n < end; ++n) sum.add(a.values[n], a.columns[n] == row);
    return sum;
  }

  /// One thread sums a row, so plain sums have the same bits everywhere.
  GS_HD void add(double value, bool is_diagonal) {
    entries.add(value);
    diagonal += is_diagonal ? value : 0;
    ++length;
  }

  GS_HD bool is_empty() const { return entries.absolute_sum.value() == 0; }
  /// The sum's share. It is positive if it has the diagonal's sign, as a reaction does.
  GS_HD double surplus() const {
    return is_empty() ? 0 : (diagonal < 0 ? -1 : 1) * entries.sum.value() / entries.absolute_sum.value();
  }
  GS_HD bool exceeds(double share) const {
    return !entries.cancels(std::max(share, least_row_error * length / 16));
  }
};

/// Tells sets of numbers apart, whatever the order in which they are added.
struct Signature {
  std::uint64_t bits = 0;

  GS_HD void add(Count number) {
    auto mixed = static_cast<std::uint64_t>(number + 1) * 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 31U) * 0xd6e8feb86659fd93U;
    bits += mixed ^ mixed >> 32U;
  }
  GS_HD void merge(const Signature& other) { bits += other.bits; }
};

}  // namespace graphsolve
