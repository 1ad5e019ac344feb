#include "tests/api/rough_reference.hpp"

#include <numeric>
#include <random>

namespace graphsolve::testing {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// The equations, integrated over their cells.
class Equations {
 public:
  Equations(const RoughCase& grid, const Vector& source)
      : grid_(grid), a_(grid.size(), Vector(grid.size())), b_(grid.size()), is_held_(grid.size()) {
    for (Index cell = 0; cell < grid.size(); ++cell) {
      if (!grid.is_unknown(cell)) {
        a_[cell][cell] = 1;
        b_[cell] = grid.solid[cell] > 0 ? 0 : grid.fixed_value[cell];
        is_held_[cell] = true;
        continue;
      }
      hold(cell, volume(cell) * grid.reaction[cell], volume(cell) * source[cell]);
      for (int side = 0; side < 2 * std::ssize(grid.cells); ++side) add_face(cell, side / 2, side % 2 != 0);
    }
  }

  RoughCase::Answer solve() {
    Count sealed = 0;
    std::vector<bool> is_seen(grid_.size());
    for (Index cell = 0; cell < grid_.size(); ++cell) {
      if (is_seen[cell]) continue;
      const std::vector<Index> region = region_of(cell, is_seen);
      if (std::ranges::any_of(region, [&](Index member) { return is_held_[member]; })) continue;
      ++sealed;
      project(region);
    }
    return {solve_dense(a_, b_), sealed};
  }

 private:
  double width(Index cell, int axis) const {
    const Index at = grid_.coordinate(cell, axis);
    return axis < std::ssize(grid_.cells) ? grid_.edges.at(axis)[at + 1] - grid_.edges.at(axis)[at] : 1;
  }
  double radius(Index cell, double share) const {
    return grid_.is_cylindrical ? grid_.edges[0][grid_.coordinate(cell, 0)] + share * width(cell, 0) : 1;
  }
  double cross_section(Index cell, int without) const {
    double product = 1;
    for (int axis = 0; axis < std::ssize(grid_.cells); ++axis)
      product *= axis == without ? 1 : width(cell, axis);
    return product;
  }
  double volume(Index cell) const { return radius(cell, 0.5) * cross_section(cell, -1); }

  void hold(Index cell, double conductance, double inflow) {
    a_[cell][cell] += conductance;
    b_[cell] += inflow;
    if (conductance != 0) is_held_[cell] = true;
  }

  void add_face(Index cell, int axis, bool upper) {
    const bool is_angle = grid_.is_cylindrical && grid_.cells.size() == 3 && axis == 1;
    const double share = upper ? 1 : 0;
    const double area = cross_section(cell, axis) * (is_angle ? 1 : radius(cell, axis == 0 ? share : 0.5));
    const auto half = [&](Index of) { return width(of, axis) / 2 * (is_angle ? radius(of, 0.5) : 1); };
    const auto count = static_cast<Index>(grid_.cells[axis]);
    const Index at = grid_.coordinate(cell, axis);
    const bool is_outer = at == (upper ? count - 1 : 0);
    const Index next = cell + ((at + (upper ? 1 : count - 1)) % count - at) * grid_.stride(axis);
    const bool is_wall = is_outer && !grid_.periodic.at(axis);
    if (!is_wall && (next == cell || grid_.solid[next] > 0)) return;
    const Index face = upper && !is_wall ? grid_.face_of(next, axis, false) : grid_.face_of(cell, axis, upper);
    const double own = grid_.diffusion.empty() ? grid_.faces.at(axis)[face] : grid_.diffusion[cell];
    if (own == 0 || area == 0) return;
    if (is_wall) {
      const int side = 2 * axis + (upper ? 1 : 0);
      const Index place = grid_.in_wall(cell, axis);
      const double a = grid_.wall_a.at(side)[place];
      const double factor = area / (a * half(cell) / own + grid_.wall_b.at(side)[place]);
      hold(cell, a * factor, grid_.wall_value.at(side)[place] * factor);
      return;
    }
    const double other = grid_.diffusion.empty() || !grid_.is_unknown(next) ? own : grid_.diffusion[next];
    const double conductance = area / (half(cell) / own + half(next) / other);
    if (!grid_.is_unknown(next)) {
      hold(cell, conductance, conductance * grid_.fixed_value[next]);
      return;
    }
    a_[cell][cell] += conductance;
    a_[cell][next] -= conductance;
  }

  std::vector<Index> region_of(Index first, std::vector<bool>& is_seen) const {
    std::vector<Index> region{first};
    is_seen[first] = true;
    for (std::size_t n = 0; n < region.size(); ++n) {
      for (Index next = 0; next < grid_.size(); ++next) {
        if (is_seen[next] || a_[region[n]][next] == 0) continue;
        is_seen[next] = true;
        region.push_back(next);
      }
    }
    return region;
  }

  /// Balances b, and replaces one equation with that for a mean of zero.
  void project(const std::vector<Index>& region) {
    double inflow = 0;
    double total = 0;
    for (const Index cell : region) {
      inflow += b_[cell];
      total += volume(cell);
    }
    for (const Index cell : region) {
      b_[cell] -= inflow * volume(cell) / total;
      a_[region[0]][cell] = volume(cell) / total;
    }
    b_[region[0]] = 0;
  }

  const RoughCase& grid_;
  Dense a_;
  Vector b_;
  std::vector<bool> is_held_;
};

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}
  double uniform() { return std::uniform_real_distribution<double>()(random_); }
  bool chance(double share) { return uniform() < share; }
  double wide() { return std::pow(30, uniform() - 0.5); }

 private:
  std::mt19937 random_;
};

void roll_cells(RoughCase& grid, Dice& dice, bool has_faces) {
  const double fixed_share = dice.chance(0.5) ? 0.05 : 0;
  const double reaction_share = dice.chance(0.3) ? 0.05 : 0;
  if (!has_faces) grid.diffusion.resize(grid.size());
  for (Index cell = 0; cell < grid.size(); ++cell) {
    const bool is_solid = cell > 0 && dice.chance(0.25);
    grid.solid[cell] = is_solid ? 1 : -1;
    grid.fixed[cell] = cell > 0 && dice.chance(fixed_share) ? 2 : 0;
    grid.fixed_value[cell] = grid.fixed[cell] > 0 && !is_solid ? dice.uniform() : nan;
    grid.reaction[cell] = dice.chance(reaction_share) ? 10 : 0;
    if (!has_faces) grid.diffusion[cell] = grid.is_unknown(cell) ? dice.wide() : nan;
    if (!grid.is_unknown(cell)) grid.reaction[cell] = nan;
    if (is_solid && dice.chance(0.5)) grid.fixed[cell] = nan;
  }
}

void roll_faces(RoughCase& grid, Dice& dice, int axis) {
  for (double& k : grid.faces.at(axis)) k = dice.chance(0.15) ? 0 : dice.wide();
  for (Index cell = 0; cell < grid.size(); ++cell) {
    const bool is_last = grid.coordinate(cell, axis) == grid.cells[axis] - 1;
    if (grid.solid[cell] > 0) grid.faces.at(axis)[grid.face_of(cell, axis, false)] = nan;
    if (grid.solid[cell] > 0 || (is_last && grid.periodic.at(axis)))
      grid.faces.at(axis)[grid.face_of(cell, axis, true)] = nan;
  }
}

void roll_wall(RoughCase& grid, Dice& dice, int side) {
  const int axis = side / 2;
  const double open_share = dice.chance(0.4) ? 0.3 : 0;
  for (Index cell = 0; cell < grid.size(); ++cell) {
    if (grid.coordinate(cell, axis) != (side % 2 != 0 ? grid.cells[axis] - 1 : 0)) continue;
    const Index place = grid.in_wall(cell, axis);
    const bool is_open = dice.chance(open_share);
    grid.wall_a.at(side)[place] = is_open ? 2 : 0;
    grid.wall_b.at(side)[place] = is_open && dice.chance(0.5) ? 0 : dice.wide();
    grid.wall_value.at(side)[place] = grid.is_unknown(cell) ? dice.uniform() : nan;
    if (!grid.is_unknown(cell)) grid.wall_a.at(side)[place] = nan;
  }
}

}  // namespace

RoughCase RoughCase::closed_box(const std::vector<std::int64_t>& cells) {
  RoughCase grid{cells};
  const Count size = std::reduce(cells.begin(), cells.end(), Count{1}, std::multiplies());
  grid.reaction = grid.solid = grid.fixed = grid.fixed_value = Vector(size);
  for (int axis = 0; axis < std::ssize(cells); ++axis) {
    for (Count n = 0; n <= cells[axis]; ++n)
      grid.edges.at(axis).push_back(static_cast<double>(n) / static_cast<double>(cells[axis]));
    const Count across = size / cells[axis];
    grid.faces.at(axis).assign(size + across, 1);
    for (const int side : {2 * axis, 2 * axis + 1}) {
      grid.wall_a.at(side) = grid.wall_value.at(side) = Vector(across);
      grid.wall_b.at(side).assign(across, 1);
    }
  }
  return grid;
}

RoughCase RoughCase::random(const std::vector<std::int64_t>& cells, unsigned seed) {
  Dice dice(seed);
  RoughCase grid = closed_box(cells);
  grid.is_cylindrical = seed % 2 != 0;
  roll_cells(grid, dice, seed % 4 < 2);
  for (int axis = 0; axis < std::ssize(cells); ++axis) {
    Vector& edges = grid.edges.at(axis);
    edges[0] = dice.chance(0.5) ? 0 : 0.3;
    for (Count n = 1; n <= cells[axis]; ++n)
      edges[n] = edges[n - 1] + (0.2 + dice.uniform()) / static_cast<double>(cells[axis]);
    grid.periodic.at(axis) = (axis > 0 || !grid.is_cylindrical) && dice.chance(0.4);
    roll_faces(grid, dice, axis);
    for (const int side : {2 * axis, 2 * axis + 1}) roll_wall(grid, dice, side);
  }
  return grid;
}

Index RoughCase::stride(int axis) const {
  return axis == 0 ? 1 : stride(axis - 1) * static_cast<Index>(cells[axis - 1]);
}

Index RoughCase::face_of(Index cell, int axis, bool upper) const {
  return cell + (cell / stride(axis + 1) + (upper ? 1 : 0)) * stride(axis);
}

Index RoughCase::in_wall(Index cell, int axis) const {
  return cell % stride(axis) + cell / stride(axis + 1) * stride(axis);
}

RoughCase::Answer RoughCase::solve(const Vector& b) const { return Equations(*this, b).solve(); }

RoughOnDevice::RoughOnDevice(const Device& device, const RoughCase& host) : matrix_{host.cells} {
  const auto copy = [&](const Vector& values) {
    return Coefficient(copies_.emplace_back(&values, Array(device, values)).second);
  };
  matrix_.edges = host.edges;
  matrix_.coordinates = host.is_cylindrical ? Coordinates::cylindrical : Coordinates::cartesian;
  matrix_.reaction = copy(host.reaction);
  matrix_.solid = copy(host.solid);
  matrix_.fixed = {copy(host.fixed), copy(host.fixed_value)};
  if (!host.diffusion.empty()) matrix_.diffusion = copy(host.diffusion);
  for (int axis = 0; axis < std::ssize(host.cells); ++axis) {
    if (host.diffusion.empty()) matrix_.face_diffusion.push_back(copy(host.faces.at(axis)));
    for (const int side : {2 * axis, 2 * axis + 1}) {
      matrix_.boundary.at(side) = host.periodic.at(axis)
                                      ? Boundary::periodic()
                                      : Boundary::robin(copy(host.wall_a.at(side)), copy(host.wall_b.at(side)),
                                                        copy(host.wall_value.at(side)));
    }
  }
}

void RoughOnDevice::upload() {
  for (auto& [on_host, copy] : copies_) copy.upload(*on_host);
}

}  // namespace graphsolve::testing
