#pragma once

#include <string>

#include "graphsolve/graphsolve.hpp"

namespace graphsolve::bench {

/// A cube of `side`³ cells, with its arrays on the host. Empty arrays are left out of the matrix.
struct RoughProblem {
  int side;
  /// Each wall from x_min to z_max has a letter: D for u = 0, or N for no flux.
  std::string walls;
  std::array<double, 3> upper{1, 1, 1};
  std::vector<double> edges{};
  std::vector<double> diffusion{}, solid{}, fixed{};
  std::array<std::vector<double>, 3> faces{};
};

/// 600 drops and a thin sheet of liquid in a gas. The liquid is 1000 times as dense.
RoughProblem spray(int side, unsigned seed);
/// 3500 bubbles of that gas in that liquid.
RoughProblem swarm(int side, unsigned seed);
/// The pores between 3400 grains, as far as the inlet reaches them.
RoughProblem packing(int side, unsigned seed);
/// A pool with a wavy free surface, and a drop above it.
RoughProblem splash(int side, unsigned seed);
/// A sphere and a thin plate, on a grid that is fine near them and grows along every axis.
RoughProblem body(int side, unsigned seed);
/// Winding channels of sand in flat cells, with a permeability that spans about eight powers of ten.
RoughProblem reservoir(int side, unsigned seed);

}  // namespace graphsolve::bench
