#include "solver/preconditioners/transform/spectrum.hpp"

#include "solver/preconditioners/transform/axis_operator.hpp"

namespace graphsolve {
namespace {

struct LowEnd {
  /// The eigenvalue of the mode that is nearest to a constant.
  double first = 0;
  /// The next eigenvalue is infinite for a single cell.
  double second = std::numeric_limits<double>::infinity();
};

LowEnd low_end_of(const Separation& separation) {
  const Factors& factors = separation.factors;
  LowEnd low{std::fabs(separation.reaction)};
  for (int axis = 0; axis < separation.grid().dimensions; ++axis) {
    const Index cells = factors.cells(axis);
    const double diffusion = factors.diffusion.at(axis) * factors.metric(axis, factors.cells(0) - 1);
    const double gravest = gravest_eigenvalue(separation.grid(), axis);
    if (cells > 1) low.second = std::min(low.second, diffusion * gravest);
    if (factors.periodic.at(axis)) continue;
    const double below = factors.link(axis, 0);
    const double above = factors.link(axis, cells);
    low.first += diffusion * std::min((below + above) / cells, gravest / (below != 0 && above != 0 ? 1 : 4));
  }
  return low;
}

}  // namespace

double gravest_eigenvalue(const Grid& grid, int axis) {
  const double length = grid.upper.at(axis) - grid.lower.at(axis);
  return 10 / (length * length);
}

double largest_eigenvalue(const Separation& separation) {
  const Factors& factors = separation.factors;
  double largest = std::fabs(separation.reaction);
  for (int axis = 0; axis < separation.grid().dimensions; ++axis) {
    largest += factors.diffusion.at(axis) * factors.metric(axis, 0) *
               AxisOperator::of(factors, axis).largest_eigenvalue();
  }
  return largest;
}

double condition_of(const Separation& separation) {
  const LowEnd low = low_end_of(separation);
  return largest_eigenvalue(separation) / (low.first != 0 ? low.first : low.second);
}

bool may_be_nearly_singular(const Separation& separation) {
  const LowEnd low = low_end_of(separation);
  const bool is_singular = low.first == 0 && !separation.reaction_is_array;
  return !is_singular && std::isfinite(low.second) && low.first < 1e-9 * low.second;
}

}  // namespace graphsolve
