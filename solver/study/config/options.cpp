#include "solver/study/config/options.hpp"

#include <fmt/format.h>

#include "solver/study/config/keys.hpp"
#include "solver/study/config/read_options.hpp"

namespace graphsolve {
namespace {

Options options_from(const std::string& yaml, const std::string& name, const Path& folder) {
  Setting root = Setting::parse(yaml, name, folder);
  complete_options(root);
  InputFiles files;
  const ValueReader values(root, files);
  const SolverOptions solver = read_solver(root.at("solver"), values, std::nullopt);
  const ExecutionOptions execution = read_execution(root.at("execution"), values);
  if (execution.memory != MemoryKind::device) {
    root.at("execution")
        .at("memory")
        .refuse("a Solver works in the caller's arrays; pass managed ones instead");
  }
  return {.method = solver.method,
          .preconditioner = solver.preconditioner,
          .rtol = solver.stopping.rtol,
          .atol = solver.stopping.atol,
          .max_iterations = solver.stopping.max_iterations,
          .relaxation = solver.relaxation,
          .restart = solver.restart,
          .precision = solver.precision,
          .reproducible = solver.reproducible,
          .chebyshev_degree = solver.chebyshev_degree,
          .amg = solver.amg,
          .device = execution.device,
          .mode = execution.run.mode,
          .check_every = execution.run.check_every,
          .spmv = execution.spmv};
}

}  // namespace

Options Options::parse(const std::string& yaml) { return options_from(yaml, "options", {}); }

Options Options::load(const std::string& path) {
  return options_from(read_file(path, largest_configuration), path, Path(path).parent_path());
}

SolverOptions solver_options_of(const Options& options) {
  const bool has_preconditioner =
      options.custom_preconditioner || options.preconditioner > PreconditionerKind::none;
  const bool names_itself =
      !options.custom_preconditioner &&
      name_in(method_names, options.method) == name_in(preconditioner_names, options.preconditioner);
  if (has_preconditioner && !takes_preconditioner(options.method) && !names_itself)
    throw InputError("only the methods cg, bicgstab and gmres take a preconditioner");
  if (!(options.relaxation > 0) || options.relaxation >= 2)
    throw InputError("relaxation must be above 0 and below 2");
  if (options.reproducible && options.spmv == Spmv::cusparse)
    throw InputError("reproducible needs spmv auto or fused, because cuSPARSE sums in an order of its own");
  if (options.restart < 1 || options.restart > longest_restart)
    throw InputError(fmt::format("restart must be from 1 to {}", longest_restart));
  if (options.chebyshev_degree < 1 || options.chebyshev_degree > highest_chebyshev_degree)
    throw InputError(fmt::format("chebyshev_degree must be from 1 to {}", highest_chebyshev_degree));
  return {options.method,      options.preconditioner,   {options.rtol, options.atol, options.max_iterations},
          options.relaxation,  options.precision,        options.custom_preconditioner,
          options.restart,     options.chebyshev_degree, options.amg,
          options.reproducible};
}

}  // namespace graphsolve
