#pragma once

#include <cmath>

#include "solver/linalg/sparse_rows.hpp"

namespace graphsolve {

/// Compressed sparse rows, one thread a row, summed from left to right.
struct CsrRows {
  static constexpr int dimensions = 1;
  static constexpr int batch = 1;

  const Index* offsets;
  const Index* columns;
  const double* values;

  template <class X>
  GS_HD double product(const Cell& row, const X& x) const {
    return sparse_dot(values, offsets[row.index], offsets[row.index + 1], 1,
                      [&](Index position) { return x(column_of(position)); });
  }

  template <class X>
  GS_HD double magnitude(const Cell& row, const X& x) const {
    double sum = 0;
    for (Index n = offsets[row.index]; n < offsets[row.index + 1]; ++n)
      sum += std::fabs(values[n] * x(column_of(n)));
    return sum;
  }

  GS_HD double diagonal(const Cell& row) const {
    return product(row, [&](const Cell& column) { return column.index == row.index ? 1.0 : 0.0; });
  }

  GS_HD Cell column_of(Index position) const { return {{columns[position], 0, 0}, columns[position]}; }
};

}  // namespace graphsolve
