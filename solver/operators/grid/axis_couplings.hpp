#pragma once

#include "solver/operators/grid/coefficients.hpp"
#include "solver/operators/grid/stencil.hpp"

namespace graphsolve {

/// One axis of a grid with constant diffusion. Its cells are `width` wide, except the last.
struct UniformAxis {
  Count cells = 1;
  double width = 1;
  double last_width = 1;
  double diffusion = 0;
  bool periodic = false;
  std::array<Wall, 2> walls;

  /// The coupling between two inner cells, per unit volume.
  GS_HD double coupling() const { return diffusion / (width * width); }

  /// The conductance of both walls together, if the axis has a single cell.
  GS_HD double wall_conductance() const {
    return periodic || diffusion == 0
               ? 0
               : walls[0].conductance(diffusion, last_width) + walls[1].conductance(diffusion, last_width);
  }

  /// The couplings are per unit volume, times `scale`.
  template <class T>
  typename ConstantCoefficients<T>::Axis couplings(double scale) const {
    if (diffusion == 0) return {};
    const double first_width = cells == 1 ? last_width : width;
    const auto scaled = [&](double value) { return static_cast<T>(scale * value); };
    const auto to_neighbour = [&](double own_width, double other_width) {
      return cells == 1 ? T{0} : scaled(diffusion / (own_width * ((own_width + other_width) / 2)));
    };
    typename ConstantCoefficients<T>::Axis axis;
    axis.inner = to_neighbour(width, width);
    axis.last_below = to_neighbour(last_width, width);
    axis.second_last_above = to_neighbour(width, last_width);
    if (periodic) {
      axis.first_below = axis.second_last_above;
      axis.last_above = axis.last_below;
    } else {
      axis.first_wall = scaled(walls[0].conductance(diffusion, first_width));
      axis.last_wall = scaled(walls[1].conductance(diffusion, last_width));
    }
    return axis;
  }
};

}  // namespace graphsolve
