#include "solver/operators/grid/coefficients.hpp"

#include <fmt/format.h>

#include "graphsolve/errors.hpp"

namespace graphsolve {

Wall checked_wall(const Wall& wall, Side side, const std::string& origin) {
  if (!wall.is_allowed()) {
    throw InputError(
        fmt::format("{}: on {}, a = {} and b = {}; they must be finite, not both zero, and not of opposite "
                    "sign (n points outward)",
                    origin, side.name(), wall.a, wall.b));
  }
  return wall;
}

}  // namespace graphsolve
