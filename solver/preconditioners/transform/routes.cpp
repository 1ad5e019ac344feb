#include "solver/preconditioners/transform/routes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/linalg/component.hpp"
#include "solver/preconditioners/transform/dense_kernels.hpp"
#include "solver/preconditioners/transform/fourier_tables.hpp"
#include "solver/preconditioners/transform/libraries.hpp"
#include "solver/preconditioners/transform/line_kernels.hpp"
#include "solver/preconditioners/transform/spectrum.hpp"

namespace graphsolve {
namespace {

/// The time to find eigenvectors grows with the cube of their count.
constexpr Index most_quick_modes = 768;
/// Up to these ratios of the largest eigenvalue to the smallest, two passes reach the default tolerance.
constexpr double widest_spectrum_in_fp32 = 1e5;
constexpr double widest_spectrum_in_fp64 = 1e13;

struct PricedRoute {
  AxisRoute route = AxisRoute::none;
  /// The cost covers both ways.
  double cost = 0;
};

bool suits_fp32(const Separation& separation) {
  if (separation.has_arrays() || separation.reaction < 0) return false;
  // FP32 has few exponents to spare, and eigenvalues are not scaled.
  for (int axis = 0; axis < separation.grid().dimensions; ++axis) {
    if (const double spacing = separation.grid().spacing(axis); spacing < 1e-9 || spacing > 1e9) return false;
  }
  return condition_of(separation) <= widest_spectrum_in_fp32;
}

Arithmetic arithmetic_for(const Separation& separation, const Hardware& hardware, Precision precision) {
  if (transform_overrides.arithmetic) return *transform_overrides.arithmetic;
  // With fast FP64 a lower precision never pays, because each further pass brings another FP64 residual.
  const bool narrows = hardware.has_slow_fp64() && precision == Precision::mixed && suits_fp32(separation);
  return narrows ? Arithmetic::fp32 : Arithmetic::fp64;
}

/// The costs are estimates. `solverbench --table routes` shows whether they rank the routes rightly.
std::vector<PricedRoute> possible_routes(const AxisOperator& axis, const Hardware& hardware,
                                         Arithmetic arithmetic) {
  const Index cells = axis.cells();
  const bool is_wide = !is_narrow(arithmetic);
  const double pass = hardware.has_slow_fp64() ? 10 : 5;
  double products = cells * (hardware.is_gpu ? 0.027 : 0.12);
  if (hardware.has_slow_fp64()) products *= is_wide ? 16 : 1;

  std::vector<PricedRoute> routes{{AxisRoute::dense, pass + 2 + products}};
  if (axis.is_symmetric()) routes.push_back({AxisRoute::folded, 2 * pass + products / 2});
  if (hardware.runs_tensor_tiles && !hardware.has_slow_fp64() && arithmetic == Arithmetic::fp64 &&
      cells <= TensorTiles::most_cells)
    routes.push_back({AxisRoute::tensor_tiles, pass + 0.1 + products * (cells <= 128 ? 1 : 1.4)});
  if (!axis.harmonics()) return routes;

  const Index length = fft_length(cells);
  const std::size_t tile_bytes =
      padded_place(length) * (is_wide ? sizeof(Complex<double>) : sizeof(Complex<float>));
  if (!hardware.is_gpu || tile_bytes <= hardware.shared_bytes)
    routes.push_back({AxisRoute::fourier, length == cells ? pass : 3.5 * pass});
  if (hardware.is_gpu) routes.push_back({AxisRoute::library_fourier, (length == cells ? 4 : 8) * pass});
  return routes;
}

PricedRoute best_route(const AxisOperator& axis, const Hardware& hardware, Arithmetic arithmetic) {
  if (axis.cells() == 1) return {};
  return std::ranges::min(possible_routes(axis, hardware, arithmetic), {}, [](const PricedRoute& choice) {
    return std::pair(choice.route != transform_overrides.route, choice.cost);
  });
}

/// The bytes of one axis's tables and workspaces.
double table_bytes(AxisRoute route, Index length, Count cells, bool has_layers) {
  const auto modes = static_cast<double>(length);
  const double per_cell = sizeof(CellEntry<double>) + sizeof(ModePair<double>) / 2.0;
  switch (route) {
    case AxisRoute::none:
      return 0;
    case AxisRoute::fourier:
      return per_cell * modes +
             (fft_length(length) == length ? 1.0 : 2.0) * sizeof(Complex<double>) * fft_length(length);
    case AxisRoute::library_fourier:
      // cuFFT's workspace is as large as the copy that it transforms.
      return per_cell * modes + (has_layers ? 4.0 : 2.0) * sizeof(double) * static_cast<double>(cells);
    default:
      return (route == AxisRoute::folded ? 1 : 2) * modes * modes * sizeof(double);
  }
}

Itinerary itinerary_for(const Separation& separation, int line_axis, const Hardware& hardware,
                        Arithmetic arithmetic) {
  // The first cost is that of two residuals and the lines, which are slower along x.
  Itinerary itinerary{line_axis, {}, arithmetic, line_axis == 0 ? 30.0 : 25.0};
  itinerary.table_bytes = 1.0 * sizeof(Layer<double>) * separation.factors.cells(line_axis);
  if (const Extent& cells = separation.grid().cells;
      !hardware.is_gpu || !SolveLinesInBlocks<double>::suits(Lines::along(cells, line_axis)))
    itinerary.table_bytes +=
        vector_bytes(double{SegmentRings<double>::field_count} / (segment_nodes - 1), cells.cells());
  for (int axis = 0; axis < separation.grid().dimensions; ++axis) {
    if (axis == line_axis) continue;
    const AxisOperator along = AxisOperator::of(separation.factors, axis);
    const PricedRoute choice = best_route(along, hardware, arithmetic);
    itinerary.routes.at(axis) = choice.route;
    itinerary.cost += choice.cost;
    itinerary.table_bytes +=
        table_bytes(choice.route, along.cells(), separation.grid().cells.cells(), separation.has_arrays());
    if (choice.route < AxisRoute::dense) continue;
    const Index modes = separation.factors.cells(axis) / (choice.route == AxisRoute::folded ? 2 : 1);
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
      if (routes.at(axis) != AxisRoute::none && (routes.at(axis) >= AxisRoute::dense) == is_dense)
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
  // An exact inverse would turn the rounding of b into a large constant in x. Multigrid stops before that.
  if (may_be_nearly_singular(separation)) return false;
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
