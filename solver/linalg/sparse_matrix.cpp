#include "solver/linalg/sparse_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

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
  std::vector<MatrixEntry> by_row(entries.size());
  std::vector<Count> next = row_start;
  for (const MatrixEntry& entry : entries) by_row[next[entry.row]++] = entry;

  SparseMatrix matrix;
  matrix.rows = rows;
  matrix.column_count = column_count;
  matrix.offsets.reserve(rows + 1);
  matrix.columns.reserve(entries.size());
  matrix.values.reserve(entries.size());
  for (Count row = 0; row < rows; ++row) {
    const std::span line(by_row.begin() + row_start[row], by_row.begin() + row_start[row + 1]);
    if (!std::ranges::is_sorted(line, {}, &MatrixEntry::column))
      std::ranges::stable_sort(line, {}, &MatrixEntry::column);
    for (const MatrixEntry& entry : line) {
      if (matrix.nonzeros() > matrix.offsets.back() && matrix.columns.back() == entry.column) {
        matrix.values.back() += entry.value;
      } else {
        matrix.columns.push_back(entry.column);
        matrix.values.push_back(entry.value);
      }
    }
    matrix.offsets.push_back(matrix.nonzeros());
  }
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
