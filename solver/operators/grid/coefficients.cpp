#include "solver/operators/grid/coefficients.hpp"

#include <fmt/format.h>

#include "graphsolve/errors.hpp"

namespace graphsolve {

Wall checked_wall(const Wall& wall, Side side, const std::string& origin) {
  const bool opposite_signs = (wall.a < 0 && wall.b > 0) || (wall.a > 0 && wall.b < 0);
  if (!std::isfinite(wall.a + wall.b) || wall.a + wall.b == 0 || opposite_signs) {
    throw InputError(
        fmt::format("{}: on {}, a = {} and b = {}; they must be finite, not both zero, and not of opposite "
                    "sign (n points outward)",
                    origin, side.name(), wall.a, wall.b));
  }
  return wall;
}

}  // namespace graphsolve
