#include "solver/preconditioners/transform/axis_operator.hpp"

#include <algorithm>
#include <span>

namespace graphsolve {
namespace {

/// A difference this small is far below the default tolerance, and a second pass removes it.
bool is_near(double a, double b) { return std::fabs(a - b) <= 2e-11 * std::fabs(b); }

}  // namespace

AxisOperator AxisOperator::of(const Factors& factors, int axis) {
  const Index cells = factors.cells(axis);
  AxisOperator result{std::vector<double>(cells + 1), std::vector<double>(cells), factors.periodic.at(axis)};
  for (Index at = 0; at <= cells; ++at) result.links[at] = factors.link(axis, at);
  for (Index at = 0; at < cells; ++at) result.masses[at] = factors.mass(axis, at);
  return result;
}

std::optional<Harmonics> AxisOperator::harmonics() const {
  if (cells() < 2) return std::nullopt;
  const double link = links[1];
  const auto are_all = [](std::span<const double> values, double wanted) {
    return std::ranges::all_of(values, [&](double value) { return is_near(value, wanted); });
  };
  if (!are_all(masses, masses[0]) || !are_all(std::span(links).subspan(1, cells() - 1), link))
    return std::nullopt;
  if (is_periodic) return Harmonics{true, false, false, link / masses[0]};
  const auto is_plain = [&](double wall) { return wall == 0 || is_near(wall, 2 * link); };
  if (!is_plain(links.front()) || !is_plain(links.back())) return std::nullopt;
  return Harmonics{false, links.front() != 0, links.back() != 0, link / masses[0]};
}

bool AxisOperator::is_symmetric() const {
  const auto is_mirrored = [](const std::vector<double>& values) {
    return std::equal(values.begin(), values.end(), values.rbegin(), is_near);
  };
  return is_mirrored(links) && is_mirrored(masses);
}

AxisOperator AxisOperator::half(bool odd) const {
  const bool has_middle_cell = cells() % 2 != 0;
  const Index size = odd ? cells() / 2 : (cells() + 1) / 2;
  AxisOperator result{{links.begin(), links.begin() + size + 1}, {masses.begin(), masses.begin() + size}};
  // Nothing flows through a mirror in an even mode. An odd mode is zero on it.
  if (is_periodic) result.links.front() *= odd ? 2 : 0;
  if (!odd) result.links.back() = 0;
  if (odd && !has_middle_cell) result.links.back() *= 2;
  if (!odd && has_middle_cell) result.masses.back() /= 2;
  return result;
}

double AxisOperator::largest_eigenvalue() const {
  double largest = 0;
  for (Index at = 0; at < cells(); ++at)
    largest = std::max(largest, 2 * (links[at] + links[at + 1]) / masses[at]);
  return largest;
}

}  // namespace graphsolve
