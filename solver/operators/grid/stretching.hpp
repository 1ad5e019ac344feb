#pragma once

#include "graphs/core/buffer.hpp"
#include "graphsolve/matrices.hpp"
#include "solver/operators/grid/geometry.hpp"

namespace graphsolve {

/// What sets a grid's cells apart from equal boxes, on the host.
struct Stretching {
  /// An even axis has no edges.
  std::array<std::vector<double>, 3> edges{};
  Coordinates coordinates = Coordinates::cartesian;

  bool is_none() const { return *this == Stretching(); }
  /// Checks the edges of one axis, and makes their ends the grid's. It throws InputError, which begins with
  /// `key`.
  void set_edges(Grid& grid, int axis, std::vector<double> values, const std::string& key);
  /// It throws InputError, which begins with `key`, if the box does not suit the coordinates.
  void check_coordinates(const Grid& grid, bool first_axis_is_periodic, const std::string& key) const;
  Geometry on_host(const Grid& grid) const;

  bool operator==(const Stretching&) const = default;
};

/// Holds the edges in an executor's memory.
class DeviceGeometry {
 public:
  DeviceGeometry(Executor& executor, const Grid& grid, const Stretching& stretching);

  const Geometry& view() const { return view_; }

 private:
  std::array<Buffer<double>, 3> edges_;
  Geometry view_;
};

}  // namespace graphsolve
