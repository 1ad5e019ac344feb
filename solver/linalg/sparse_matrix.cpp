#include "solver/linalg/sparse_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphsolve/errors.hpp"
#include "solver/linalg/balance.hpp"

namespace graphsolve {

SparseMatrix SparseMatrix::from_entries(Count rows, Count column_count,
                                        const std::vector<MatrixEntry>& entries) {
  std::vector<Count> row_start(rows + 1, 0);
  for (const MatrixEntry& entry : entries) {
    if (entry.row < 0 || entry.row >= rows || entry.column < 0 || entry.column >= column_count) {
      throw InputError(fmt::format("entry ({}, {}) is outside a {} x {} matrix, counting from 0", entry.row,
                                   entry.column, rows, column_count));
    }
    ++row_start[entry.row + 1];
  }
  std::partial_sum(row_start.begin(), row_start.end(), row_start.begin());

  SparseMatrix matrix;
  matrix.rows = rows;
  matrix.column_count = column_count;
  matrix.offsets.reserve(rows + 1);
  matrix.columns.resize(entries.size());
  matrix.values.resize(entries.size());
  std::vector<Count>& row_end = row_start;
  for (const MatrixEntry& entry : entries) {
    const Count place = row_end[entry.row]++;
    matrix.columns[place] = entry.column;
    matrix.values[place] = entry.value;
  }

  // Sorts each row, and moves it down over the duplicates that were added up before it.
  std::vector<std::pair<Index, double>> line;
  Count kept = 0;
  for (Count row = 0, next = 0; row < rows; ++row) {
    for (line.clear(); next < row_end[row]; ++next)
      line.emplace_back(matrix.columns[next], matrix.values[next]);
    const auto column_of = &std::pair<Index, double>::first;
    if (!std::ranges::is_sorted(line, {}, column_of)) std::ranges::stable_sort(line, {}, column_of);
    for (const auto& [column, value] : line) {
      if (kept > matrix.offsets.back() && matrix.columns[kept - 1] == column) {
        matrix.values[kept - 1] += value;
      } else {
        matrix.columns[kept] = column;
        matrix.values[kept++] = value;
      }
    }
    matrix.offsets.push_back(kept);
  }
  matrix.columns.resize(kept);
  matrix.values.resize(kept);
  return matrix;
}

double SparseMatrix::at(Count row, Count column) const {
  const auto end = columns.begin() + offsets[row + 1];
  const auto found = std::lower_bound(columns.begin() + offsets[row], end, column);
  return found != end && *found == column ? values[found - columns.begin()] : 0;
}

Count SparseMatrix::longest_row() const {
  Count longest = 0;
  for (Count row = 0; row < rows; ++row) longest = std::max(longest, offsets[row + 1] - offsets[row]);
  return longest;
}

std::vector<double> SparseMatrix::row_sums() const {
  std::vector<double> sums(rows);
  for (Count row = 0; row < rows; ++row) {
    sums[row] = std::accumulate(values.begin() + offsets[row], values.begin() + offsets[row + 1], 0.0);
  }
  return sums;
}

std::optional<MatrixEntry> SparseMatrix::find_asymmetry() const {
  std::vector<double> root_of_diagonal(rows);
  for (Count row = 0; row < rows; ++row) root_of_diagonal[row] = std::sqrt(std::fabs(at(row, row)));
  for (Index row = 0; row < rows; ++row) {
    for (Count n = offsets[row]; n < offsets[row + 1]; ++n) {
      // Against the diagonal too, so that assembly noise in an entry that should be zero does not count.
      const double scale = std::max(std::fabs(values[n]), root_of_diagonal[row] * root_of_diagonal[columns[n]]);
      if (std::fabs(values[n] - at(columns[n], row)) > 1e-10 * scale)
        return MatrixEntry{row, columns[n], values[n]};
    }
  }
  return std::nullopt;
}

bool SparseMatrix::rows_sum_to_zero() const {
  for (Count row = 0; row < rows; ++row) {
    Balance<> balance;
    for (Count n = offsets[row]; n < offsets[row + 1]; ++n) balance.add(values[n]);
    if (!balance.cancels()) return false;
  }
  return true;
}

bool SparseMatrix::columns_sum_to_zero() const {
  std::vector<Balance<>> balances(column_count);
  for (Count n = 0; n < nonzeros(); ++n) balances[columns[n]].add(values[n]);
  return std::ranges::all_of(balances, &Balance<>::cancels);
}

}  // namespace graphsolve
