#include "solver/engine/rank_rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/engine/catalog.hpp"
#include "solver/engine/option_rules.hpp"

namespace graphsolve {
namespace {

std::string describe(const Coefficient& field) {
  return field.is_array ? "an array" : fmt::format("{}", field.constant);
}

std::string describe(const std::vector<Coefficient>& fields) {
  std::vector<std::string> texts(fields.size());
  std::ranges::transform(fields, texts.begin(), [](const Coefficient& field) { return describe(field); });
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

}  // namespace

std::string shared_settings(const Options& options) {
  return fmt::format(
      "method: {}\npreconditioner: {}\nrtol: {}\natol: {}\nmax_iterations: {}\nrelaxation: {}\nrestart: {}\n"
      "precision: {}\nreproducible: {}\ndegree: {}\nblock_size: {}\nnear_null: {}\nmode: {}\ncheck_every: {}\n"
      "extrapolation: {}\ncoordinates: {}\ncoarsening: {}\nsmoother: {}\nsweeps: {}\n",
      name_of(options.method), name_of(options.preconditioner), options.rtol, options.atol,
      options.max_iterations, options.relaxation, options.restart,
      options.precision == Precision::mixed ? "mixed" : "double", options.reproducible,
      options.chebyshev_degree, options.amg.block_size, options.amg.near_null ? "given" : "none",
      static_cast<int>(options.mode), options.check_every, options.extrapolation,
      options.amg.coordinates ? "given" : "none", name_in(coarsening_names, options.amg.coarsening),
      name_in(smoother_names, options.amg.smoother), options.amg.sweeps);
}

std::string shared_settings(const GridMatrix& a) {
  std::string lines = fmt::format(
      "cells: {}\nlower: {}\nupper: {}\ncoordinates: {}\ndiffusion: {}\ndiffusion_by_axis: {}\nface_diffusion: "
      "{}\n"
      "reaction: {}\nsolid: {}\nfixed.where: {}\nfixed.value: {}\n",
      a.cells, a.lower, a.upper, a.coordinates == Coordinates::cartesian ? "cartesian" : "cylindrical",
      describe(a.diffusion), describe(a.diffusion_by_axis), describe(a.face_diffusion), describe(a.reaction),
      describe(a.solid), describe(a.fixed.where), describe(a.fixed.value));
  for (std::size_t axis = 0; axis < std::min<std::size_t>(a.cells.size(), 3); ++axis) {
    const char name = axis_names.at(axis);
    for (std::size_t n = 0; n < a.edges.at(axis).size(); ++n)
      lines += fmt::format("edge {} along {}: {}\n", n, name, a.edges.at(axis)[n]);
    for (const bool upper : {false, true}) {
      const Side side{static_cast<int>(axis), upper};
      const Boundary& wall = a.boundary.at(side.number());
      const auto factor = [](const Coefficient& varying, double plain) {
        return describe(varying.is_array || varying.constant != 0 ? varying : plain);
      };
      lines += wall.is_periodic ? fmt::format("{}: periodic\n", side.name())
                                : fmt::format("{}: a = {}, b = {}\n", side.name(),
                                              factor(wall.varying_a, wall.a), factor(wall.varying_b, wall.b));
    }
  }
  return lines;
}

void require_shareable(const Options& options, const Layout& layout) {
  const auto refuse = [](const char* what, const char* instead) {
    throw InputError(fmt::format("{} does not work on several ranks; {}", what, instead));
  };
  if (options.custom_preconditioner) refuse("custom_preconditioner", "use one of the library's");
  if (options.preconditioner == PreconditionerKind::direct) refuse("preconditioner direct", "use auto");
  if (options.preconditioner == PreconditionerKind::schur) refuse("preconditioner schur", "use auto or ilu0");

  if (options.method == Method::richardson)
    refuse("method richardson, which needs the preconditioner transform or direct,", "use cg");
  if (options.preconditioner == PreconditionerKind::transform)
    refuse("preconditioner transform", "use multigrid");
  if (options.spmv == Spmv::cusparse) refuse("spmv cusparse", "use fused");
  if (options.reproducible && layout.global_size() > ReproducibleSum::most_terms)
    throw InputError(fmt::format("reproducible allows up to {} unknowns, not {}", ReproducibleSum::most_terms,
                                 layout.global_size()));
}

}  // namespace graphsolve
