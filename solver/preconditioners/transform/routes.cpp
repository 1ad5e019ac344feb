#include "solver/preconditioners/transform/routes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/preconditioners/transform/dense_kernels.hpp"
#include "solver/preconditioners/transform/fourier_tables.hpp"
#include "solver/preconditioners/transform/libraries.hpp"

namespace graphsolve {
namespace {

/// Finding more eigenvectors than this takes over a second.
constexpr Index most_quick_modes = 768;
/// Up to these ratios of the largest eigenvalue to the smallest, two passes reach the default tolerance.
constexpr double widest_spectrum_in_fp32 = 1e5;
constexpr double widest_spectrum_in_fp64 = 1e13;

struct Leg {
  Route route = Route::none;
  /// Of both ways.
  double cost = 0;
};

/// About the smallest eigenvalue of an axis between two Dirichlet walls, and the second of a closed one.
double gravest_eigenvalue(const Grid& grid, int axis) {
  const double length = grid.upper.at(axis) - grid.lower.at(axis);
  return 10 / (length * length);
}

/// An estimate for constant coefficients. It leaves out a null space.
double condition_of(const Separation& separation) {
  const Factors& factors = separation.factors;
  double largest = separation.reaction;
  double smallest = separation.reaction;
  double second = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < separation.grid().dimensions; ++axis) {
    const AxisOperator along = AxisOperator::of(factors, axis);
    const double diffusion = factors.diffusion.at(axis);
    const double gravest = gravest_eigenvalue(separation.grid(), axis);
    const double through_walls =
        along.is_closed() ? 0 : (along.links.front() + along.links.back()) / along.cells();
    largest += diffusion * along.largest_eigenvalue() * factors.metric(axis, 0);
    const double weakest = diffusion * factors.metric(axis, factors.cells(0) - 1);
    const bool is_open_on_both_sides = along.links.front() != 0 && along.links.back() != 0;
    smallest += weakest * std::min(through_walls, gravest / (is_open_on_both_sides ? 1 : 4));
    second = std::min(second, weakest * gravest);
  }
  return largest / (smallest != 0 ? smallest : second);
}

bool suits_fp32(const Separation& separation) {
  if (separation.has_arrays() || separation.reaction < 0) return false;
  // FP32 has few exponents to spare, and eigenvalues are not scaled.
  const auto is_moderate = [](double value) { return value > 1e-9 && value < 1e9; };
  for (int axis = 0; axis < separation.grid().dimensions; ++axis) {
    const double spacing = separation.grid().spacing(axis);
    const double coupling = separation.factors.diffusion.at(axis) / (spacing * spacing);
    if (!is_moderate(spacing) || separation.reaction > 1e9 * coupling) return false;
  }
  return condition_of(separation) <= widest_spectrum_in_fp32;
}

Arithmetic arithmetic_for(const Separation& separation, const Hardware& hardware, Precision precision) {
  if (transform_overrides.arithmetic) return *transform_overrides.arithmetic;
  if (!hardware.has_slow_fp64()) return Arithmetic::fp64;
  return precision == Precision::mixed && suits_fp32(separation) ? Arithmetic::fp32 : Arithmetic::emulated_fp64;
}

/// The costs are fitted to an H100 and to a CPU with AVX2.
std::vector<Leg> possible_legs(const AxisOperator& axis, const Hardware& hardware, Arithmetic arithmetic) {
  const Index cells = axis.cells();
  const bool is_wide = arithmetic == Arithmetic::fp64 || arithmetic == Arithmetic::emulated_fp64;
  const double pass = hardware.has_slow_fp64() ? 10 : 5;
  double products = cells * (hardware.is_gpu ? 0.027 : 0.12);
  if (hardware.has_slow_fp64()) products *= is_wide ? 4 : 1;

  std::vector<Leg> legs{{Route::dense, pass + 2 + products}};
  if (axis.is_symmetric()) legs.push_back({Route::folded, 2 * pass + products / 2});
  if (hardware.runs_tensor_tiles && !hardware.has_slow_fp64() && arithmetic == Arithmetic::fp64 &&
      cells <= TensorTiles::most_cells)
    legs.push_back({Route::tensor_tiles, pass + 0.1 + products * (cells <= 128 ? 1 : 1.4)});
  if (!axis.harmonics()) return legs;

  const Index length = fft_length(cells);
  const std::size_t tile_bytes =
      padded_place(length) * (is_wide ? sizeof(Complex<double>) : sizeof(Complex<float>));
  if (!hardware.is_gpu || tile_bytes <= hardware.shared_bytes)
    legs.push_back({Route::fourier, length == cells ? pass : 3.5 * pass});
  if (hardware.is_gpu) legs.push_back({Route::library_fourier, (length == cells ? 4 : 8) * pass});
  return legs;
}

Leg best_leg(const AxisOperator& axis, const Hardware& hardware, Arithmetic arithmetic) {
  if (axis.cells() == 1) return {};
  return std::ranges::min(possible_legs(axis, hardware, arithmetic), {}, [](const Leg& leg) {
    return std::pair(leg.route != transform_overrides.route, leg.cost);
  });
}

Itinerary itinerary_for(const Separation& separation, int line_axis, const Hardware& hardware,
                        Arithmetic arithmetic) {
  // This is for two residuals and the lines, which are slower along x.
  Itinerary itinerary{line_axis, {}, arithmetic, line_axis == 0 ? 30.0 : 25.0};
  for (int axis = 0; axis < separation.grid().dimensions; ++axis) {
    if (axis == line_axis) continue;
    const AxisOperator along = AxisOperator::of(separation.factors, axis);
    const Leg leg = best_leg(along, hardware, arithmetic);
    itinerary.routes.at(axis) = leg.route;
    itinerary.cost += leg.cost;
    if (leg.route < Route::dense) continue;
    const Index modes = separation.factors.cells(axis) / (leg.route == Route::folded ? 2 : 1);
    if (modes > most_quick_modes ||
        along.largest_eigenvalue() > widest_spectrum_in_fp64 * gravest_eigenvalue(separation.grid(), axis))
      itinerary.is_doubtful = true;
  }
  return itinerary;
}

}  // namespace

Hardware Hardware::of([[maybe_unused]] const Executor& executor) {
  Hardware hardware;
#if GRAPHSOLVE_CUDA
  if (executor.is_gpu()) hardware = survey_card(executor);
#endif
  hardware.fp64_ratio = transform_overrides.fp64_ratio.value_or(hardware.fp64_ratio);
  return hardware;
}

std::string Itinerary::describe() const {
  std::vector<std::string> parts;
  for (const bool is_dense : {false, true}) {
    std::vector<char> axes;
    for (int axis = 0; axis < 3; ++axis) {
      if (routes.at(axis) != Route::none && (routes.at(axis) >= Route::dense) == is_dense)
        axes.push_back(axis_names.at(axis));
    }
    if (!axes.empty())
      parts.push_back(fmt::format("{} along {}", is_dense ? "eigenvectors" : "FFTs", fmt::join(axes, " and ")));
  }
  parts.push_back(fmt::format("tridiagonal solves along {}", axis_names.at(line_axis)));
  if (arithmetic == Arithmetic::fp32) parts.emplace_back("in FP32 because FP64 is slow on this card");
  return fmt::to_string(fmt::join(parts, ", "));
}

std::vector<Itinerary> itineraries(const Separation& separation, const Hardware& hardware,
                                   Precision precision) {
  std::vector<Itinerary> all;
  if (!separation.obstacle.empty()) return all;
  const Arithmetic arithmetic = arithmetic_for(separation, hardware, precision);
  for (int axis = separation.grid().dimensions - 1; axis >= 0; --axis) {
    if (separation.obstacle_to_lines(axis).empty())
      all.push_back(itinerary_for(separation, axis, hardware, arithmetic));
  }
  std::ranges::stable_sort(all, {}, [&](const Itinerary& one) {
    return std::tuple(!separation.is_surely_layered(one.line_axis), one.is_doubtful, one.cost);
  });
  return all;
}

bool transform_is_faster(const Separation& separation, const Hardware& hardware, Precision precision) {
  if (separation.has_arrays() && separation.uniform_along == 0 && separation.grid().dimensions > 1)
    return false;
  const std::vector<Itinerary> all = itineraries(separation, hardware, precision);
  if (all.empty()) return false;
  // Multigrid takes several times as long on stretched cells as on equal ones.
  const double multigrid = separation.factors.geometry.has_equal_cells() ? 100 : 300;
  const Itinerary& best = all.front();
  if (!separation.is_surely_layered(best.line_axis) || best.is_doubtful || best.cost >= multigrid) return false;
#if GRAPHSOLVE_CUDA
  if (hardware.is_gpu) return std::ranges::all_of(best.routes, can_load_for);
#endif
  return true;
}

}  // namespace graphsolve
