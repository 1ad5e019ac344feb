#include "solver/linalg/sparse_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphsolve/errors.hpp"

namespace graphsolve {

SparseMatrix matrix_from_entries(Count rows, Count column_count, const std::vector<MatrixEntry>& entries) {
  std::vector<Count> row_start(rows + 1, 0);
  for (const MatrixEntry& entry : entries) {
    if (entry.row < 0 || entry.row >= rows || entry.column < 0 || entry.column >= column_count) {
      throw InputError(fmt::format("entry ({}, {}) is outside a {} x {} matrix, counting from 0", entry.row,
                                   entry.column, rows, column_count));
    }
    ++row_start[entry.row + 1];
  }
  std::partial_sum(row_start.begin(), row_start.end(), row_start.begin());

  SparseMatrix matrix{rows, column_count, {0}};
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
    if (kept > max_kernel_cells)
      throw InputError(
          fmt::format("the matrix has more than the {} entries that are allowed", max_kernel_cells));
    matrix.offsets.push_back(static_cast<Index>(kept));
  }
  matrix.columns.resize(kept);
  matrix.values.resize(kept);
  return matrix;
}

std::vector<double> row_sums(const SparseMatrix& a) {
  std::vector<double> sums(a.rows);
  for (Count row = 0; row < a.rows; ++row)
    sums[row] = std::accumulate(a.values.begin() + a.offsets[row], a.values.begin() + a.offsets[row + 1], 0.0);
  return sums;
}

MatrixEntry least_symmetric_entry(const SparseMatrix& a) {
  const CsrView<double> view = a.view();
  MatrixEntry worst{};
  double largest = -1;
  for (Index row = 0; row < a.rows; ++row) {
    for (Index n = view.begin(row); n < view.end(row); ++n) {
      const Index mirror = view.find(a.columns[n], row);
      const double difference = std::fabs(a.values[n] - (mirror != nowhere ? a.values[mirror] : 0));
      if (difference <= largest) continue;
      largest = difference;
      worst = {row, a.columns[n], a.values[n]};
    }
  }
  return worst;
}

}  // namespace graphsolve
