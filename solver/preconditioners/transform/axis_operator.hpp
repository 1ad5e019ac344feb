#pragma once

#include <optional>
#include <vector>

#include "solver/operators/grid/factors.hpp"

namespace graphsolve {

/// An axis of equal cells whose eigenvectors are sines and cosines.
struct Harmonics {
  bool is_periodic = false;
  /// A Dirichlet wall holds its end, and a Neumann wall does not.
  bool is_held_below = false, is_held_above = false;
  /// The link between two cells, over a cell's mass.
  double coupling = 0;
};

/// The factors of one axis, on the host. Its modes v solve Kv = λ·masses·v, where the links make up K.
struct AxisOperator {
  /// There is one more link than cells. The outermost are walls, or twice the same face on a periodic axis.
  std::vector<double> links;
  std::vector<double> masses;
  bool is_periodic = false;

  static AxisOperator of(const Factors& factors, int axis);

  Index cells() const { return static_cast<Index>(masses.size()); }
  /// Whether constants are in its null space.
  bool is_closed() const { return is_periodic || (links.front() == 0 && links.back() == 0); }
  /// These two allow for the rounding of edges.
  std::optional<Harmonics> harmonics() const;
  bool is_symmetric() const;
  /// The lower half of a symmetric axis, for its even or for its odd modes.
  AxisOperator half(bool odd) const;
  /// No eigenvalue is larger.
  double largest_eigenvalue() const;

  bool operator==(const AxisOperator&) const = default;
};

}  // namespace graphsolve
