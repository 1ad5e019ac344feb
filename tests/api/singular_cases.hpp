#pragma once

#include "tests/api/callers.hpp"

// Matrices that are put together from parts, and their answers by dense solves of each part.
namespace graphsolve::testing {

/// Parts that share no entry, one after another.
struct PartedSystem {
  Entries entries;
  Vector b, x;
  Count sealed_regions = 0;

  /// If it `is_sealed`, x has zero mean and a constant is taken out of b.
  void add(const SparseMatrix& part, const Vector& rhs, bool is_sealed);
  void add_empty_row(double rhs = 0);
  /// Numbers the rows at random.
  void shuffle(unsigned seed);

  SparseMatrix matrix() const { return square(std::ssize(b), entries); }
};

SparseMatrix with_scaled_rows(SparseMatrix a, const Vector& factors);
/// Adds upwinded flow of random speeds up to this share of each link, which keeps the rows' sums.
SparseMatrix with_flow(SparseMatrix a, double speed, unsigned seed);
/// As a file with so many digits would hold it.
SparseMatrix with_digits(SparseMatrix a, int digits);

inline CsrArrays arrays_of(const SparseMatrix& a, NullSpace null_space = NullSpace::automatic) {
  return {a.rows, a.offsets, a.columns, a.values, 0, null_space};
}

struct Solved : SolveResult {
  Vector x;
  std::string remarks;

  bool says(const std::string& text) const { return remarks.find(text) != std::string::npos; }
};
Solved solved(Solver& solver, const Vector& b, Vector start = {});

/// The largest difference, over the reference's largest value.
double error_in(const Vector& x, const Vector& reference);

}  // namespace graphsolve::testing
