#include "solver/config/options.hpp"

#include "solver/config/keys.hpp"
#include "solver/config/read_options.hpp"

namespace graphsolve {
namespace {

Options options_from(const std::string& yaml, const std::string& name) {
  Setting root = Setting::parse(yaml, name, {});
  complete_options(root);
  InputFiles no_files;
  const ValueReader values(root, no_files);
  const SolverOptions solver = read_solver(root.at("solver"), values);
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
          .precision = solver.precision,
          .device = execution.device,
          .mode = execution.run.mode,
          .check_every = execution.run.check_every,
          .spmv = execution.spmv};
}

}  // namespace

Options Options::parse(const std::string& yaml) { return options_from(yaml, "options"); }

Options Options::load(const std::string& path) { return options_from(read_file(path), path); }

SolverOptions solver_options_of(const Options& options) {
  const bool has_preconditioner =
      options.custom_preconditioner || options.preconditioner > PreconditionerKind::none;
  const bool takes_one = options.method == Method::automatic || options.method == Method::cg;
  const bool names_itself =
      !options.custom_preconditioner &&
      name_in(method_names, options.method) == name_in(preconditioner_names, options.preconditioner);
  if (has_preconditioner && !takes_one && !names_itself)
    throw InputError("only the method cg takes a preconditioner");
  if (!(options.relaxation > 0) || options.relaxation >= 2)
    throw InputError("relaxation must be above 0 and below 2");
  return {options.method,     options.preconditioner, {options.rtol, options.atol, options.max_iterations},
          options.relaxation, options.precision,      options.custom_preconditioner};
}

}  // namespace graphsolve
