#include "tests/support/matrices.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace graphsolve::testing {

SparseMatrix square(Count rows, const Entries& entries) { return matrix_from_entries(rows, rows, entries); }

Entries entries_of(const SparseMatrix& a) {
  Entries entries;
  for (Index row = 0; row < a.rows; ++row) {
    for (Count n = a.offsets[row]; n < a.offsets[row + 1]; ++n)
      entries.push_back({row, a.columns[n], a.values[n]});
  }
  return entries;
}

void connect(Entries& entries, Index i, Index j, double weight) {
  entries.insert(entries.end(), {{i, i, weight}, {j, j, weight}, {i, j, -weight}, {j, i, -weight}});
}

SparseMatrix laplacian(int dimensions, Index side, double wall,
                       const std::function<double(Index, int)>& weight) {
  const auto rows = static_cast<Index>(std::lround(std::pow(side, dimensions)));
  Entries entries;
  for (Index point = 0; point < rows; ++point) {
    for (Index axis = 0, stride = 1; axis < dimensions; ++axis, stride *= side) {
      const Index place = point / stride % side;
      if (place + 1 < side) connect(entries, point, point + stride, weight(point, axis));
      if (place == 0 || place + 1 == side) entries.push_back({point, point, wall * weight(point, axis)});
    }
  }
  return square(rows, entries);
}

SparseMatrix swirl(Index side, double cell_peclet) {
  Entries entries = entries_of(laplacian(2, side));
  for (Index point = 0; point < side * side; ++point) {
    const std::array place{point % side, point / side};
    for (const int axis : {0, 1}) {
      const double velocity = (axis == 0 ? 1 : -1) * cell_peclet * ((2.0 * place.at(1 - axis) + 1) / side - 1);
      const Index upwind = velocity > 0 ? -1 : 1;
      entries.push_back({point, point, std::fabs(velocity)});
      if (place.at(axis) + upwind >= 0 && place.at(axis) + upwind < side)
        entries.push_back({point, point + upwind * (axis == 0 ? 1 : side), -std::fabs(velocity)});
    }
  }
  return square(Count{side} * side, entries);
}

SparseMatrix shuffled_matrix(const SparseMatrix& a) {
  std::vector<Index> order(a.rows);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(a.rows));
  Entries entries = entries_of(a);
  for (MatrixEntry& entry : entries) entry = {order[entry.row], order[entry.column], entry.value};
  return square(a.rows, entries);
}

SparseMatrix truss(Index side) {
  Entries entries;
  for (Index node = 0; node < side * side; ++node) {
    for (const std::array<Index, 2> bar : {std::array{1, 0}, {0, 1}, {1, 1}, {-1, 1}}) {
      const Index x = node % side + bar[0];
      const Index y = node / side + bar[1];
      if (x < 0 || x >= side || y >= side) continue;
      const std::array rows{2 * node, 2 * node + 1, 2 * (y * side + x), 2 * (y * side + x) + 1};
      const std::array stretch{bar[0], bar[1], -bar[0], -bar[1]};
      for (int n = 0; n < 16; ++n)
        entries.push_back({rows.at(n / 4), rows.at(n % 4), 1.0 * stretch.at(n / 4) * stretch.at(n % 4)});
    }
  }
  for (Index row = 0; row < 2 * side; ++row) entries.push_back({row, row, 1});
  return square(Count{2} * side * side, entries);
}

Vector rigid_body_modes(Index side) {
  Vector modes;
  for (int mode = 0; mode < 3; ++mode) {
    for (Index y = 0; y < side; ++y) {
      for (Index x = 0; x < side; ++x) {
        modes.push_back(std::array{1, 0, -y}.at(mode));
        modes.push_back(std::array{0, 1, x}.at(mode));
      }
    }
  }
  return modes;
}

SparseMatrix staggered_flow(Index side, double viscosity, double drag) {
  const Index faces = side * (side - 1);
  Entries entries;
  for (Index row = 0; row < 2 * faces; ++row) {
    const Index along = row % (side - 1);
    const Index across = row % faces / (side - 1);
    entries.push_back({row, row, 4 * viscosity + drag * (1 + row % 3)});
    for (const Index step : {along > 0 ? 1 : 0, across > 0 ? side - 1 : 0}) {
      if (step != 0)
        entries.insert(entries.end(), {{row, row - step, -viscosity}, {row - step, row, -viscosity}});
    }
    for (const Index next : {0, 1}) {
      const Index cell = row < faces ? across * side + along + next : (along + next) * side + across;
      const double sign = 2 * next - 1;
      if (cell > 0)
        entries.insert(entries.end(), {{row, 2 * faces + cell - 1, sign}, {2 * faces + cell - 1, row, sign}});
    }
  }
  return square(2 * faces + side * side - 1, entries);
}

SparseMatrix random_sparse(Index rows, Index columns, int entries_per_row, unsigned seed) {
  std::mt19937 random(seed);
  Entries entries;
  for (Index row = 0; row < rows; ++row) {
    for (auto left = random() % (2 * entries_per_row + 1); left > 0; --left)
      entries.push_back({row, static_cast<Index>(random() % columns), static_cast<double>(1 + random() % 9)});
  }
  return matrix_from_entries(rows, columns, entries);
}

Dense product(const Dense& a, const Dense& b) {
  Dense c(a.size(), Vector(b.front().size()));
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < b.size(); ++k) {
      for (std::size_t j = 0; a[i][k] != 0 && j < b[k].size(); ++j) c[i][j] += a[i][k] * b[k][j];
    }
  }
  return c;
}

}  // namespace graphsolve::testing
