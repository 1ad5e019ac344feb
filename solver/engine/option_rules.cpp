#include "solver/engine/option_rules.hpp"

#include <fmt/format.h>

#include "solver/engine/catalog.hpp"
#include "solver/preconditioners/amg/hints.hpp"

namespace graphsolve {
namespace {

template <auto Member>
NumberOption::Place member(Options& options) {
  return &(options.*Member);
}

NumberOption::Place block_size(Options& options) { return &options.amg.block_size; }

NumberOption::Place sweeps(Options& options) { return &options.amg.sweeps; }

// clang-format off
constexpr auto numbers = std::to_array<NumberOption>({
    {"solver.rtol", "rtol", "Converged means |b - Ax| <= max(rtol*|b|, atol)", member<&Options::rtol>},
    {"solver.atol", "atol", "The absolute tolerance on |b - Ax|", member<&Options::atol>},
    {"solver.max_iterations", "max_iterations", "For each solve", member<&Options::max_iterations>},
    {"solver.relaxation", "relaxation", "The Jacobi method's weight, between 0 and 2", member<&Options::relaxation>, 0, 2, true},
    {"solver.restart", "restart", "GMRES's iterations between restarts", member<&Options::restart>, 1, 1000},
    {"solver.extrapolation", "extrapolation", "The order to which the guess is extrapolated from the last solutions", member<&Options::extrapolation>, 0, highest_extrapolation},
    {"solver.preconditioner.degree", "chebyshev_degree", "Of chebyshev", member<&Options::chebyshev_degree>, 1, 50},
    {"solver.preconditioner.block_size", "block_size", "Of amg: unknowns at each node", block_size, 1, most_near_null_vectors},
    {"solver.preconditioner.sweeps", "sweeps", "Of amg: on each side of the coarse correction. 0 chooses", sweeps, 0, most_sweeps},
});
// clang-format on

std::optional<std::string> find_amg_conflict(const AmgOptions& amg) {
  if (amg.sweeps == 1) return fmt::format("sweeps is 1; it must be from 2 to {}, or 0 to choose", most_sweeps);
  if (amg.near_null && amg.coordinates) return "give amg either near_null or coordinates, not both";
  if (amg.coarsening == AmgCoarsening::classical && (amg.block_size != 1 || amg.near_null || amg.coordinates))
    return "coarsening classical takes no block_size, near_null or coordinates; aggregation does";
  return std::nullopt;
}

}  // namespace

std::span<const NumberOption> number_options() { return numbers; }

bool NumberOption::is_whole() const {
  Options any;
  return !std::holds_alternative<double*>(place(any));
}

double NumberOption::value_in(Options options) const {
  return std::visit([](const auto* value) { return static_cast<double>(*value); }, place(options));
}

void NumberOption::set(Options& options, double value) const {
  std::visit([&]<class T>(T* to) { *to = static_cast<T>(value); }, place(options));
}

std::optional<std::string> NumberOption::complaint(double value) const {
  const bool is_inside =
      excludes_ends ? value > lowest && value < highest : value >= lowest && value <= highest;
  if (is_inside && std::isfinite(value)) return std::nullopt;
  if (excludes_ends) return fmt::format("is {}; it must be above {} and below {}", value, lowest, highest);
  if (std::isfinite(highest)) return fmt::format("is {}; it must be from {} to {}", value, lowest, highest);
  return fmt::format("is {}; it must be {} or more{}", value, lowest,
                     std::isfinite(value) ? "" : ", and finite");
}

std::optional<OptionConflict> find_conflict(const Options& options) {
  const std::optional<PreconditionerKind> own = row_of(options.method).own_preconditioner;
  const bool names_another = options.preconditioner > PreconditionerKind::none && options.preconditioner != own;
  if (own && (names_another || options.custom_preconditioner)) {
    return {{"solver", "preconditioner",
             fmt::format("method {} takes no preconditioner (allowed: auto, none); cg, bicgstab and gmres do",
                         name_of(options.method))}};
  }
  const bool names_transform = options.preconditioner == PreconditionerKind::transform;
  if (options.method == Method::richardson &&
      (options.custom_preconditioner || (!is_exact_inverse(options.preconditioner) &&
                                         options.preconditioner != PreconditionerKind::automatic))) {
    return {
        {"solver", "preconditioner",
         "method richardson needs an exact inverse as its preconditioner (allowed: auto, transform, direct)"}};
  }
  if (options.reproducible && options.preconditioner == PreconditionerKind::direct) {
    return {{"solver", "reproducible",
             "the CPU and a GPU factorise with different libraries, so preconditioner direct cannot be "
             "reproducible; use preconditioner auto"}};
  }
  if (options.method == Method::cg && options.preconditioner == PreconditionerKind::schur)
    return {{"solver", "preconditioner", "schur is not symmetric, which cg needs; use method auto or gmres"}};
  if (auto reason = find_amg_conflict(options.amg)) return {{"solver", "preconditioner", std::move(*reason)}};
  if (options.reproducible && (names_transform || options.method == Method::richardson)) {
    return {{"solver", "reproducible",
             "the last bits of a transform depend on the machine, so it cannot be reproducible; use "
             "preconditioner auto or multigrid"}};
  }
  if (options.reproducible && options.spmv == Spmv::cusparse) {
    return {{"execution", "spmv",
             "cuSPARSE sums in an order of its own, so it cannot be reproducible; use spmv auto or fused"}};
  }
  return std::nullopt;
}

void validate(const Options& options) {
  for (const NumberOption& option : numbers) {
    if (const auto complaint = option.complaint(option.value_in(options)))
      throw InputError(fmt::format("{} {}", option.name, *complaint));
  }
  if (const auto conflict = find_conflict(options)) throw InputError(conflict->reason);
}

}  // namespace graphsolve
