#include "tests/api/singular_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace graphsolve::testing {

void PartedSystem::add(const SparseMatrix& part, const Vector& rhs, bool is_sealed) {
  const auto first = static_cast<Index>(b.size());
  for (const auto& [row, column, value] : entries_of(part))
    entries.push_back({first + row, first + column, value});
  Dense a = to_dense(part);
  Vector whole = rhs;
  if (is_sealed) {
    // The constant that b loses is one more unknown, and the mean of x one more equation.
    const double size = std::fabs(a[0][0]);
    for (Vector& row : a) row.push_back(size);
    a.emplace_back(rhs.size(), size).push_back(0);
    whole.push_back(0);
    ++sealed_regions;
  }
  const Vector solution = solve_dense(a, whole);
  b.insert(b.end(), rhs.begin(), rhs.end());
  x.insert(x.end(), solution.begin(), solution.begin() + part.rows);
}

void PartedSystem::add_empty_row(double rhs) {
  b.push_back(rhs);
  x.push_back(0);
  ++sealed_regions;
}

void PartedSystem::shuffle(unsigned seed) {
  std::vector<Index> place(b.size());
  std::iota(place.begin(), place.end(), 0);
  std::ranges::shuffle(place, std::mt19937(seed));
  for (MatrixEntry& entry : entries) entry = {place[entry.row], place[entry.column], entry.value};
  for (Vector* vector : {&b, &x}) {
    const Vector before = *vector;
    for (std::size_t n = 0; n < place.size(); ++n) (*vector)[place[n]] = before[n];
  }
}

SparseMatrix with_scaled_rows(SparseMatrix a, const Vector& factors) {
  for (Index row = 0; row < a.rows; ++row) {
    for (Index n = a.offsets[row]; n < a.offsets[row + 1]; ++n) a.values[n] *= factors[row];
  }
  return a;
}

SparseMatrix with_flow(SparseMatrix a, double speed, unsigned seed) {
  const Vector shares = random_vector(a.nonzeros(), seed);
  for (Index row = 0; row < a.rows; ++row) {
    const Index diagonal = a.view().find(row, row);
    for (Index n = a.offsets[row]; n < a.offsets[row + 1]; ++n) {
      if (n == diagonal) continue;
      const double flow = a.values[n] * speed * (0.5 + shares[n]);
      a.values[n] += flow;
      a.values[diagonal] -= flow;
    }
  }
  return a;
}

SparseMatrix with_digits(SparseMatrix a, int digits) {
  for (double& value : a.values) value = std::stod(fmt::format("{:.{}g}", value, digits));
  return a;
}

Solved solved(Solver& solver, const Vector& b, Vector start) {
  start.resize(b.size());
  const SolveResult result = solver.solve(b, start);
  return {result, start, solver.explain(result)};
}

double error_in(const Vector& x, const Vector& reference) {
  const double size = max_difference(reference, Vector(reference.size()));
  return max_difference(x, reference) / (size != 0 ? size : 1);
}

}  // namespace graphsolve::testing
