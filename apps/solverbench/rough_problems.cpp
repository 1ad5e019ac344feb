#include "apps/solverbench/rough_problems.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace graphsolve::bench {
namespace {

using Values = std::vector<double>;
constexpr double gas = 1;
constexpr double liquid = 1e-3;

std::size_t stride_of(int side, int axis) { return axis == 0 ? 1 : side * stride_of(side, axis - 1); }
std::size_t cells_of(int side) { return stride_of(side, 3); }

/// Evaluates `formula(x, y, z)` at the centres between these edges, which all axes share.
template <class Formula>
Values at_centres(const Values& edges, const Formula& formula) {
  Values centres;
  for (std::size_t n = 1; n < edges.size(); ++n) centres.push_back((edges[n - 1] + edges[n]) / 2);
  Values values;
  values.reserve(cells_of(static_cast<int>(centres.size())));
  for (const double z : centres) {
    for (const double y : centres) {
      for (const double x : centres) values.push_back(formula(x, y, z));
    }
  }
  return values;
}

Values even_edges(int side) {
  Values edges;
  for (int n = 0; n <= side; ++n) edges.push_back(static_cast<double>(n) / side);
  return edges;
}

struct Balls {
  int count;
  double smallest, largest;

  /// Sets the cells of the unit cube whose centres lie in any ball.
  void paint(int side, unsigned seed, double value, Values& cells) const {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> uniform;
    for (int ball = 0; ball < count; ++ball) {
      const std::array centre{side * uniform(random), side * uniform(random), side * uniform(random)};
      const double radius = side * std::lerp(smallest, largest, uniform(random));
      const auto first = [&](int axis) { return std::max(0, static_cast<int>(centre.at(axis) - radius)); };
      const auto end = [&](int axis) { return std::min(side, static_cast<int>(centre.at(axis) + radius) + 1); };
      const auto square = [&](int axis, int at) { return std::pow(at + 0.5 - centre.at(axis), 2); };
      for (int k = first(2); k < end(2); ++k) {
        for (int j = first(1); j < end(1); ++j) {
          for (int i = first(0); i < end(0); ++i) {
            if (square(0, i) + square(1, j) + square(2, k) < radius * radius)
              cells[i + j * stride_of(side, 1) + k * stride_of(side, 2)] = value;
          }
        }
      }
    }
  }
};

/// `combine` takes the cells on both sides of a face. A wall sees its own cell twice.
template <class Combine>
Values on_faces(int side, int axis, const Values& cells, const Combine& combine) {
  const std::size_t stride = stride_of(side, axis);
  Values faces;
  faces.reserve(cells.size() / side * (side + 1));
  for (std::size_t slab = 0; slab < cells.size(); slab += stride * side) {
    for (int face = 0; face <= side; ++face) {
      const double* below = &cells[slab + std::max(face - 1, 0) * stride];
      const double* above = &cells[slab + std::min(face, side - 1) * stride];
      for (std::size_t n = 0; n < stride; ++n) faces.push_back(combine(below[n], above[n]));
    }
  }
  return faces;
}

/// A Gaussian blur of `width` cells along one axis, which wraps round.
std::vector<float> blurred(int side, int axis, double width, const std::vector<float>& cells) {
  const std::size_t slab = stride_of(side, axis + 1);
  const int reach = static_cast<int>(std::ceil(4 * width));
  std::vector<float> result(cells.size());
  for (std::size_t start = 0; start < cells.size(); start += slab) {
    for (int offset = -reach; offset <= reach; ++offset) {
      const auto weight = static_cast<float>(std::exp(-offset * offset / (2 * width * width)));
      const std::size_t shift = (offset % side + side) % side * stride_of(side, axis);
      const float* from = &cells[start];
      float* to = &result[start];
      for (std::size_t n = 0; n < slab - shift; ++n) to[n] += weight * from[n + shift];
      for (std::size_t n = 0; n < shift; ++n) to[slab - shift + n] += weight * from[n];
    }
  }
  return result;
}

/// The noise has a root mean square of 1.
std::vector<float> smooth_noise(int side, const std::array<double, 3>& widths, std::mt19937& random) {
  std::vector<float> noise(cells_of(side));
  std::normal_distribution<float> normal;
  for (float& value : noise) value = normal(random);
  for (int axis = 0; axis < 3; ++axis) noise = blurred(side, axis, widths.at(axis), noise);
  double squares = 0;
  for (const double value : noise) squares += value * value;
  const auto scale = static_cast<float>(std::sqrt(static_cast<double>(noise.size()) / squares));
  for (float& value : noise) value *= scale;
  return noise;
}

}  // namespace

RoughProblem spray(int side, unsigned seed) {
  Values diffusion = at_centres(even_edges(side), [](double x, double y, double z) {
    const bool may_be_sheet = x < 0.8 && std::fabs(z - 0.3) < 0.12;
    return may_be_sheet && std::fabs(z - 0.3 - 0.1 * std::sin(7 * x) * std::cos(5 * y)) < 0.012 ? liquid : gas;
  });
  Balls{600, 0.012, 0.04}.paint(side, seed, liquid, diffusion);
  return {.side = side, .walls = "NNNNND", .diffusion = std::move(diffusion)};
}

RoughProblem swarm(int side, unsigned seed) {
  Values diffusion(cells_of(side), liquid);
  Balls{3500, 0.012, 0.03}.paint(side, seed, gas, diffusion);
  return {.side = side, .walls = "NNNNND", .diffusion = std::move(diffusion)};
}

RoughProblem packing(int side, unsigned seed) {
  Values grains(cells_of(side));
  Balls{3400, 0.03, 0.05}.paint(side, seed, 1, grains);
  Values solid(grains.size(), 1);
  std::vector<std::size_t> front;
  const auto reach = [&](std::size_t cell) {
    if (grains[cell] != 0 || solid[cell] == 0) return;
    solid[cell] = 0;
    front.push_back(cell);
  };
  for (std::size_t cell = 0; cell < grains.size(); cell += side) reach(cell);
  while (!front.empty()) {
    const std::size_t cell = front.back();
    front.pop_back();
    for (int axis = 0; axis < 3; ++axis) {
      const std::size_t stride = stride_of(side, axis);
      const auto at = static_cast<int>(cell / stride % side);
      if (at > 0) reach(cell - stride);
      if (at < side - 1) reach(cell + stride);
    }
  }
  return {.side = side, .walls = "DDNNNN", .solid = std::move(solid)};
}

RoughProblem splash(int side, unsigned /*seed*/) {
  RoughProblem problem{side, "NNNNNN"};
  problem.fixed = at_centres(even_edges(side), [](double x, double y, double z) {
    return std::min(z - 0.35 - 0.15 * std::sin(6 * x + 1) * std::cos(9 * y),
                    std::hypot(x - 0.3, y - 0.6, z - 0.7) - 0.15);
  });
  // A face that the surface cuts conducts as if the air cell's value sat on the surface.
  const auto across_surface = [](double one, double other) {
    if ((one > 0) == (other > 0)) return 1.0;
    return std::min(100.0, std::fabs(one - other) / std::fabs(std::min(one, other)));
  };
  for (int axis = 0; axis < 3; ++axis)
    problem.faces.at(axis) = on_faces(side, axis, problem.fixed, across_surface);
  return problem;
}

RoughProblem body(int side, unsigned /*seed*/) {
  RoughProblem problem{.side = side, .walls = "NDNNNN", .edges = even_edges(side)};
  for (double& edge : problem.edges) edge = 8 * std::sinh(3.5 * (2 * edge - 1)) / std::sinh(3.5);
  problem.solid = at_centres(problem.edges, [](double x, double y, double z) {
    const bool in_plate = std::fabs(y - 0.3 * x) < 0.05 && std::fabs(x - 1) < 1 && std::fabs(z) < 1.5;
    return in_plate || x * x + y * y + z * z < 0.25 ? 1.0 : 0.0;
  });
  return problem;
}

RoughProblem reservoir(int side, unsigned seed) {
  std::mt19937 random(seed);
  const std::vector<float> channels = smooth_noise(side, {3, 12, 1}, random);
  const std::vector<float> grain = smooth_noise(side, {2, 3, 0.5}, random);
  Values along(channels.size());
  Values across(channels.size());
  for (std::size_t cell = 0; cell < along.size(); ++cell) {
    const bool is_sand = std::fabs(channels[cell]) < 0.4;
    along[cell] = std::exp(1.5 * grain[cell] + (is_sand ? 5 : -2));
    across[cell] = along[cell] * (is_sand ? 0.3 : 1e-3);
  }
  RoughProblem problem{side, "NNDDNN", {20.0 * side, 10.0 * side, 2.0 * side}};
  const auto harmonic = [](double one, double other) { return 2 * one * other / (one + other); };
  for (int axis = 0; axis < 3; ++axis)
    problem.faces.at(axis) = on_faces(side, axis, axis == 2 ? across : along, harmonic);
  return problem;
}

}  // namespace graphsolve::bench
