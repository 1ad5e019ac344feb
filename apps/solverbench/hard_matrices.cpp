#include "apps/solverbench/hard_matrices.hpp"

#include <functional>
#include <numbers>

#include "solver/linalg/hash.hpp"

namespace graphsolve::bench {
namespace {

using Point = std::array<Index, 3>;
using Entries = std::vector<MatrixEntry>;

/// Numbers the points of a box, with x first.
struct Box3 {
  Point first, end;

  Index size() const { return (end[0] - first[0]) * (end[1] - first[1]) * (end[2] - first[2]); }
  Index number_of(const Point& at) const {
    Index number = 0;
    for (const int axis : {2, 1, 0}) {
      if (at.at(axis) < first.at(axis) || at.at(axis) >= end.at(axis)) return nowhere;
      number = number * (end.at(axis) - first.at(axis)) + at.at(axis) - first.at(axis);
    }
    return number;
  }
  void for_each(const std::function<void(const Point&)>& visit) const {
    for (Index z = first[2]; z < end[2]; ++z) {
      for (Index y = first[1]; y < end[1]; ++y) {
        for (Index x = first[0]; x < end[0]; ++x) visit({x, y, z});
      }
    }
  }
};

Point corner_of(const Point& element, int corner) {
  return {element[0] + (corner & 1), element[1] + (corner >> 1 & 1), element[2] + (corner >> 2 & 1)};
}

/// `coupling(cell, axis, step)` is what the neighbour or the wall on that side takes from the cell.
SparseMatrix finite_volumes(Index side, const std::function<double(const Point&, int, int)>& coupling) {
  const Box3 cells{{}, {side, side, side}};
  Entries entries;
  cells.for_each([&](const Point& cell) {
    const Index row = cells.number_of(cell);
    double diagonal = 0;
    for (int face = 0; face < 6; ++face) {
      const int step = face % 2 == 0 ? -1 : 1;
      const double weight = coupling(cell, face / 2, step);
      Point other = cell;
      other.at(face / 2) += step;
      diagonal += weight;
      if (const Index column = cells.number_of(other); column != nowhere)
        entries.push_back({row, column, -weight});
    }
    entries.push_back({row, row, diagonal});
  });
  return matrix_from_entries(cells.size(), cells.size(), entries);
}

/// The integral over a unit box of ∂φᵢ/∂a · ∂φⱼ/∂b, for the multilinear functions of two corners.
double gradient_product(int dimensions, int a, int b, int i, int j) {
  double product = 1;
  for (int axis = 0; axis < dimensions; ++axis) {
    const int slope_i = (i >> axis & 1) * 2 - 1;
    const int slope_j = (j >> axis & 1) * 2 - 1;
    const double plain = slope_i == slope_j ? 1.0 / 3 : 1.0 / 6;
    if (axis != a && axis != b) product *= plain;
    if (axis == a) product *= a == b ? slope_i : slope_i / 2.0;
    if (axis == b) product *= a == b ? slope_j : slope_j / 2.0;
  }
  return product;
}

/// `stiffness(corner, component, other corner, its component)` is the same in every element.
SparseMatrix multilinear(const Box3& elements, const Box3& free, int dimensions, int block,
                         const std::function<double(int, int, int, int)>& stiffness) {
  const int size = block << dimensions;
  std::vector<double> local(Count{size} * size);
  for (int n = 0; n < size * size; ++n)
    local[n] = stiffness(n / size / block, n / size % block, n % size / block, n % block);
  Entries entries;
  std::vector<Index> rows(size);
  elements.for_each([&](const Point& element) {
    for (int n = 0; n < size; ++n) {
      const Index node = free.number_of(corner_of(element, n / block));
      rows[n] = node != nowhere ? node * block + n % block : nowhere;
    }
    for (int n = 0; n < size * size; ++n) {
      if (rows[n / size] != nowhere && rows[n % size] != nowhere)
        entries.push_back({rows[n / size], rows[n % size], local[n]});
    }
  });
  return matrix_from_entries(Count{free.size()} * block, Count{free.size()} * block, entries);
}

Box3 free_nodes_of(const std::vector<Index>& elements) {
  return {{1, 0, 0}, {elements.at(0) + 1, elements.at(1) + 1, elements.size() == 3 ? elements[2] + 1 : 1}};
}

using Position = std::array<double, 3>;

double dot(const Position& u, const Position& v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; }

void add_tetrahedron(Entries& entries, const std::array<Index, 4>& rows,
                     const std::array<Position, 4>& corners) {
  const auto side = [&](int corner, int axis) {
    return corners.at(corner % 3 + 1).at(axis % 3) - corners[0].at(axis % 3);
  };
  std::array<Position, 4> normals{};
  for (int corner = 0; corner < 3; ++corner) {
    for (int axis = 0; axis < 3; ++axis) {
      const double value = side(corner + 1, axis + 1) * side(corner + 2, axis + 2) -
                           side(corner + 1, axis + 2) * side(corner + 2, axis + 1);
      normals.at(corner + 1).at(axis) = value;
      normals[0].at(axis) -= value;
    }
  }
  const double six_volumes = std::fabs(dot(normals[1], {side(0, 0), side(0, 1), side(0, 2)}));
  for (int n = 0; n < 16; ++n) {
    if (rows.at(n / 4) != nowhere && rows.at(n % 4) != nowhere)
      entries.push_back(
          {rows.at(n / 4), rows.at(n % 4), dot(normals.at(n / 4), normals.at(n % 4)) / (6 * six_volumes)});
  }
}

}  // namespace

SparseMatrix duct(Index side) {
  std::vector<double> across(side);
  const auto edge = [&](Index n) { return std::tanh(3 * (2.0 * n / side - 1)) / std::tanh(3.0); };
  for (Index n = 0; n < side; ++n) across[n] = edge(n + 1) - edge(n);
  const auto width = [&](int axis, Index n) { return axis == 0 ? 10.0 / side : across[n]; };
  return finite_volumes(side, [&](const Point& cell, int axis, int step) {
    const double area =
        width((axis + 1) % 3, cell.at((axis + 1) % 3)) * width((axis + 2) % 3, cell.at((axis + 2) % 3));
    const Index next = cell.at(axis) + step;
    if (next >= 0 && next < side) return 2 * area / (width(axis, cell.at(axis)) + width(axis, next));
    return axis == 0 && step == 1 ? 2 * area / width(0, 0) : 0;
  });
}

SparseMatrix vortex(Index side) {
  return finite_volumes(side, [&](const Point& cell, int axis, int step) {
    const double x = std::numbers::pi * (cell[0] + 0.5) / side;
    const double y = std::numbers::pi * (cell[1] + 0.5) / side;
    const double speed = std::array{std::sin(x) * std::cos(y), -std::cos(x) * std::sin(y), 0.0}.at(axis);
    const double diffusion = 1e-4 / side;
    const Index next = cell.at(axis) + step;
    return next < 0 || next == side ? 2 * diffusion : diffusion + std::max(-step * speed, 0.0) / side / side;
  });
}

SparseMatrix tetrahedra(Index side) {
  const Box3 free{{1, 1, 1}, {side, side, side}};
  const auto position = [&](const Point& node) {
    const Index number = free.number_of(node);
    Position at{};
    for (unsigned axis = 0; axis < 3; ++axis)
      at.at(axis) =
          std::pow((node.at(axis) + (number != nowhere ? 0.4 * irregular(number, axis) - 0.2 : 0)) / side, 1.5);
    return at;
  };
  Entries entries;
  Box3{{}, {side, side, side}}.for_each([&](const Point& box) {
    std::array steps{1, 2, 4};
    do {
      const std::array path{0, steps[0], steps[0] + steps[1], 7};
      std::array<Index, 4> rows{};
      std::array<Position, 4> corners{};
      for (int n = 0; n < 4; ++n) {
        rows.at(n) = free.number_of(corner_of(box, path.at(n)));
        corners.at(n) = position(corner_of(box, path.at(n)));
      }
      add_tetrahedron(entries, rows, corners);
    } while (std::ranges::next_permutation(steps).found);
  });
  return matrix_from_entries(free.size(), free.size(), entries);
}

SparseMatrix rotated(Index side, double degrees) {
  const std::array line{std::cos(degrees * std::numbers::pi / 180), std::sin(degrees * std::numbers::pi / 180)};
  return multilinear(
      {{}, {side, side, 1}}, {{1, 1, 0}, {side, side, 1}}, 2, 1, [&](int i, int /*a*/, int j, int /*b*/) {
        double sum = 0;
        for (int a = 0; a < 2; ++a) {
          for (int b = 0; b < 2; ++b)
            sum += ((a == b ? 1e-3 : 0) + line.at(a) * line.at(b)) * gradient_product(2, a, b, i, j);
        }
        return sum;
      });
}

SparseMatrix elastic_box(const std::vector<Index>& elements, double poisson_ratio) {
  const auto dimensions = static_cast<int>(elements.size());
  const double lame = 2 * poisson_ratio / (1 - 2 * poisson_ratio);
  const Box3 boxes{{}, {elements.at(0), elements.at(1), dimensions == 3 ? elements[2] : 1}};
  return multilinear(boxes, free_nodes_of(elements), dimensions, dimensions, [&](int i, int a, int j, int b) {
    double sum = lame * gradient_product(dimensions, a, b, i, j) + gradient_product(dimensions, b, a, i, j);
    for (int axis = 0; axis < dimensions && a == b; ++axis)
      sum += gradient_product(dimensions, axis, axis, i, j);
    return sum;
  });
}

std::vector<double> elastic_box_coordinates(const std::vector<Index>& elements) {
  std::vector<double> coordinates;
  for (std::size_t axis = 0; axis < elements.size(); ++axis)
    free_nodes_of(elements).for_each([&](const Point& node) { coordinates.push_back(node.at(axis)); });
  return coordinates;
}

}  // namespace graphsolve::bench
