#pragma once

#include <cmath>

#include "solver/linalg/real_view.hpp"
#include "solver/operators/grid/grid.hpp"

namespace graphsolve {

GS_HD bool is_allowed(double value, bool must_be_positive) {
  return std::isfinite(value) && (!must_be_positive || value > 0);
}

/// A value per cell: an array in device memory, or one number.
struct CellValues {
  RealView<const void> array;
  double constant = 0;

  GS_HD bool is_zero() const { return is_constant() && constant == 0; }
  GS_HD bool is_constant() const { return array.data == nullptr; }
  GS_HD double operator()(const Cell& cell) const { return is_constant() ? constant : array[cell]; }
  bool operator==(const CellValues&) const = default;
};

/// a·u + b·diffusion·du/dn = value, with n pointing outward. Dirichlet is (1, 0) and Neumann is (0, 1).
struct Wall {
  double a = 1;
  double b = 0;

  GS_HD bool is_allowed() const {
    const bool opposite_signs = (a < 0 && b > 0) || (a > 0 && b < 0);
    return std::isfinite(a + b) && a + b != 0 && !opposite_signs;
  }
  /// The flux into a cell of width h, per unit volume, is weight·(value − a·u).
  GS_HD double weight(double diffusion, double h) const { return 1 / (h * (a * h / (2 * diffusion) + b)); }
  GS_HD double conductance(double diffusion, double h) const { return a * weight(diffusion, h); }
};

/// Messages use these names, by Side::number().
inline constexpr std::array wall_value_names{"the value on x_min", "the value on x_max", "the value on y_min",
                                             "the value on y_max", "the value on z_min", "the value on z_max"};

/// It throws InputError, which begins with `origin`, if its a and b are not allowed.
Wall checked_wall(const Wall& wall, Side side, const std::string& origin);

/// All that defines the matrix of reaction·u − div(diffusion·grad u) on a grid.
struct GridCoefficients {
  std::array<CellValues, 3> diffusion{CellValues{{}, 1}, CellValues{{}, 1}, CellValues{{}, 1}};
  /// If it is set, it holds the diffusion on each of `Lattice::faces(axis)`, instead of a mean of the cells
  /// beside it.
  std::array<const double*, 3> face_diffusion{};
  CellValues reaction;
  /// The walls go by Side::number(). A periodic axis does not use its two.
  std::array<Wall, 6> walls;
  std::array<bool, 3> periodic{};
  /// These cover the layer of cells beside each wall, and make the operator's `added_to_b`.
  std::array<CellValues, 6> wall_values{};
  /// The arrays stay where they are, so a refresh can read them again.
  bool arrays_last = false;
  /// A bit for each axis along which diffusion and reaction are known not to vary, whatever their values.
  unsigned uniform_along = 0;
};

}  // namespace graphsolve
