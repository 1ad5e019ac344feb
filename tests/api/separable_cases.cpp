#include "tests/api/separable_cases.hpp"

#include <numeric>
#include <random>

namespace graphsolve::testing {

class SeparableCase::Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}
  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  double uniform() { return std::uniform_real_distribution<double>()(random_); }
  double wide() { return std::pow(100, uniform() - 0.5); }

 private:
  std::mt19937 random_;
};

SeparableCase::SeparableCase(const std::vector<std::int64_t>& cells, unsigned seed)
    : matrix{cells}, reference(RoughCase::closed_box(cells)) {
  Dice dice(seed);
  reference.is_cylindrical = dice.below(3) == 0;
  if (reference.is_cylindrical) matrix.coordinates = Coordinates::cylindrical;
  if (dice.below(3) == 0)
    layer_axis = reference.is_cylindrical && cells.size() == 3 ? 0 : dice.below(cells.size());
  const bool is_closed = dice.below(3) == 0;
  for (int axis = 0; axis < std::ssize(cells); ++axis) {
    roll_edges(dice, axis);
    roll_walls(dice, axis, is_closed);
  }
  roll_coefficients(dice);
}

void SeparableCase::roll_edges(Dice& dice, int axis) {
  Vector& edges = reference.edges.at(axis);
  const std::size_t cells = edges.size() - 1;
  const int kind = dice.below(5);
  Vector widths(cells, 1);
  for (std::size_t n = 0; n < cells && kind >= 3; ++n) widths[n] = dice.wide();
  for (std::size_t n = 0; n < cells / 2 && kind == 4; ++n) widths[cells - 1 - n] = widths[n];
  const double unit = (0.5 + dice.uniform()) / std::reduce(widths.begin(), widths.end());
  edges[0] = dice.below(2) == 0 ? 0 : 0.3;
  for (std::size_t n = 0; n < cells; ++n) edges[n + 1] = edges[n] + unit * widths[n];
  matrix.lower.at(axis) = edges.front();
  matrix.upper.at(axis) = edges.back();
  if (kind >= 2) matrix.edges.at(axis) = edges;
}

void SeparableCase::roll_walls(Dice& dice, int axis, bool is_closed) {
  const bool is_radius = reference.is_cylindrical && axis == 0;
  const bool is_angle = reference.is_cylindrical && matrix.cells.size() == 3 && axis == 1;
  const bool allows_robin = !is_angle && (layer_axis < 0 || layer_axis == axis);
  reference.periodic.at(axis) = !is_radius && dice.below(4) == 0;
  for (const int side : {2 * axis, 2 * axis + 1}) {
    const int kind = is_closed ? 0 : dice.below(allows_robin ? 3 : 2);
    const double a = kind == 0 ? 0 : dice.wide();
    const double b = kind == 1 ? 0 : dice.wide();
    const double value = dice.below(2) == 0 ? 0 : dice.uniform();
    matrix.boundary.at(side) =
        reference.periodic.at(axis) ? Boundary::periodic() : Boundary::robin(a, b, value);
    std::ranges::fill(reference.wall_a.at(side), a);
    std::ranges::fill(reference.wall_b.at(side), b);
    std::ranges::fill(reference.wall_value.at(side), value);
  }
}

void SeparableCase::roll_coefficients(Dice& dice) {
  const double reaction = dice.below(3) == 0 ? dice.wide() : 0;
  std::ranges::fill(reference.reaction, reaction);
  matrix.reaction = reaction;
  if (layer_axis < 0) {
    for (int axis = 0; axis < std::ssize(matrix.cells); ++axis) {
      const double diffusion = dice.wide();
      std::ranges::fill(reference.faces.at(axis), diffusion);
      matrix.diffusion_by_axis.emplace_back(diffusion);
    }
    if (dice.below(4) == 0) std::swap(matrix.face_diffusion, matrix.diffusion_by_axis);
    return;
  }
  const auto layered = [&] {
    Vector layers(matrix.cells[layer_axis]);
    for (double& value : layers) value = dice.wide();
    Vector values(reference.size());
    for (Index cell = 0; cell < reference.size(); ++cell)
      values[cell] = layers[reference.coordinate(cell, layer_axis)];
    return values;
  };
  reference.diffusion = layered();
  matrix.diffusion = reference.diffusion;
  if (dice.below(4) != 0) return;
  reference.reaction = layered();
  matrix.reaction = reference.reaction;
}

}  // namespace graphsolve::testing
