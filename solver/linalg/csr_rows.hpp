#pragma once

#include <cmath>

#include "graphs/core/view.hpp"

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
    double sum = 0;
    Index next = offsets[row.index];
    const Index end = offsets[row.index + 1];
#ifdef __CUDA_ARCH__
    // The same sum, with several entries' loads in flight. Past the row's end it reloads the last entry.
    constexpr int group = 4;
    for (; next < end; next += group) {
      std::array<double, group> entry;
      std::array<double, group> operand;
      GS_UNROLL
      for (int n = 0; n < group; ++n) {
        const Index position = next + n < end ? next + n : end - 1;
        entry[n] = values[position];
        operand[n] = x(column_of(position));
      }
      GS_UNROLL
      for (int n = 0; n < group; ++n) sum = next + n < end ? std::fma(entry[n], operand[n], sum) : sum;
    }
#else
    for (; next < end; ++next) sum = std::fma(values[next], x(column_of(next)), sum);
#endif
    return sum;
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
