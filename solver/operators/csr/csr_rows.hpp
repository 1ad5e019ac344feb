#pragma once

#include <cmath>

#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/region_view.hpp"
#include "solver/operators/residual.hpp"

namespace graphsolve {

/// The view as a `Rows` type: one thread a row, summed from left to right. It reads dense rows too.
struct CsrRows : CsrView<double> {
  static constexpr int dimensions = 1;
  static constexpr int batch = 1;
  RegionView regions{};

  template <class X>
  GS_HD double product(const Cell& row, const X& x) const {
    return sparse_dot(values, offsets[row.index], offsets[row.index + 1], 1,
                      [&](Index position) { return x(column_of(position)); });
  }

  /// b − Ax as if in twice the precision: near the rounding floor, a solve would otherwise fit x to the errors
  /// of this very sum. The plain sum counts too, because that is what a user's check will see.
  template <class X>
  GS_HD RowResidual residual(const Cell& row, double b, const X& x) const {
    double sum = b;
    double lost = 0;
    for (Index n = offsets[row.index]; n < offsets[row.index + 1]; ++n) {
      const double operand = x(column_of(n));
      const double term = -values[n] * operand;
      const double next = sum + term;
      const double taken = next - sum;
      lost += std::fma(-values[n], operand, -term) + ((sum - (next - taken)) + (term - taken));
      sum = next;
    }
    return {sum + lost, std::max(std::fabs(sum + lost), std::fabs(sum))};
  }

  template <class X>
  GS_HD double magnitude(const Cell& row, const X& x) const {
    double sum = 0;
    for (Index n = offsets[row.index]; n < offsets[row.index + 1]; ++n)
      sum += std::fabs(values[n] * x(column_of(n)));
    return sum;
  }

  /// An empty row counts as 1, so that there is something to divide its zero residual by.
  GS_HD double diagonal(const Cell& row) const {
    return regions.is_empty_row(row.index) ? 1 : at(row.index, row.index);
  }
  GS_HD double rhs(const Cell& row, double b) const { return regions.balanced(row.index, b); }

  GS_HD Cell column_of(Index position) const { return {{columns[position], 0, 0}, columns[position]}; }
};

}  // namespace graphsolve
