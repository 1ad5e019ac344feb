#pragma once

#include <string>

#include "solver/operators/grid/factors.hpp"
#include "solver/operators/grid/rough_coefficients.hpp"

namespace graphsolve {

/// What a grid's description says about splitting its operator into one for each axis. It reads no array.
///
/// One axis, that of the *lines*, is solved directly. Only along it may coefficients vary.
struct Separation {
  /// Its edges are on the host.
  Factors factors;
  std::array<const double*, 3> edges_on_device{};
  /// The part of the reaction that all cells share.
  double reaction = 0;
  std::array<bool, 3> diffusion_is_array{};
  bool reaction_is_array = false;
  /// See GridCoefficients.
  unsigned uniform_along = 0;
  /// A term that no separable grid has, as a clause. It is empty if there is none.
  std::string obstacle{};

  const Grid& grid() const { return factors.geometry.grid; }
  Factors on_device() const;
  bool has_arrays() const { return reaction_is_array || diffusion_is_array != std::array<bool, 3>{}; }
  bool has_constant_coefficients() const;
  /// The coefficients must be constant.
  bool is_singular() const;

  /// Why the lines cannot run along this axis, as a clause. It is empty if they can, given suitable values.
  std::string obstacle_to_lines(int line_axis) const;
  /// Whether the values are sure to be suitable.
  bool is_surely_layered(int line_axis) const;
};

/// `shift` is added to the reaction.
Separation separate(const Geometry& on_host, const Geometry& on_device, const RoughCoefficients& given,
                    double shift);

}  // namespace graphsolve
