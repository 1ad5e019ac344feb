#include "field_system.hpp"

#include <graphsolve/ranks.hpp>

#include "pstream_ranks.hpp"

namespace graphsolve::foam {
namespace {

Options load_options(const std::string& config) {
  const Options defaults;
  Options options = config.empty() ? defaults : Options::load(config);
  if (options.rtol != defaults.rtol || options.atol != defaults.atol ||
      options.max_iterations != defaults.max_iterations) {
    throw InputError(config +
                     ": rtol, atol and max_iterations do not apply in OpenFOAM; set relTol, tolerance and "
                     "maxIter in fvSolution");
  }
  if (options.extrapolation != 0)
    throw InputError(config +
                     ": extrapolation does not apply in OpenFOAM, where a solve starts from the field");
  return options;
}

Options options_for(const LduSystem& system, const std::string& config) {
  Options options = load_options(config);
  // `correct` scales the residual to this tolerance, so that a new target changes nothing in the graph.
  options.rtol = 0;
  options.atol = 1;
  // Left open, `auto` would factorise a small matrix, which does not pay for one that changes in every step.
  if (options.method == Method::automatic && options.preconditioner == PreconditionerKind::automatic)
    options.method = system.matrix().symmetric() ? Method::cg : Method::bicgstab;
  return options;
}

Solver make_solver(LduRows& rows, const LduSystem& system, Foam::direction component,
                   const std::string& config) {
  rows.take_values(system, component);
  const Foam::label communicator = system.matrix().mesh().comm();
  if (!Foam::UPstream::is_parallel(communicator)) return Solver(rows.arrays(), options_for(system, config));
  const graphsolve_ranks ranks = ranks_of(communicator);
  Options options;
  together(ranks, [&] { options = options_for(system, config); });
  options.device = device_for_rank(ranks, options.device);
  return {ranks, rows.arrays(), options};
}

}  // namespace

FieldSystem::FieldSystem(const LduSystem& system, Foam::direction component, const std::string& config)
    : rows_(system),
      is_symmetric_(system.matrix().symmetric()),
      solver_(make_solver(rows_, system, component, config)),
      scaled_residual_(solver_.rows()),
      correction_(solver_.rows()) {}

bool FieldSystem::follow(const LduSystem& system, Foam::direction component) {
  if (is_symmetric_ != system.matrix().symmetric() || !rows_.fits(system)) return false;
  if (rows_.take_values(system, component)) solver_.update_values(rows_.arrays().values);
  return true;
}

SolveResult FieldSystem::correct(Foam::scalarField& x, const Foam::scalarField& residual, double target,
                                 std::int64_t most_iterations) {
  if (Options options = solver_.options(); options.max_iterations != most_iterations) {
    options.max_iterations = most_iterations;
    solver_.set_options(options);
  }
  for (Foam::label cell = 0; cell < x.size(); ++cell) scaled_residual_[cell] = residual[cell] / target;
  Call call;
  call.start_from_zero = true;
  const SolveResult result = solver_.solve(scaled_residual_, correction_, call);
  for (Foam::label cell = 0; cell < x.size(); ++cell) x[cell] += target * correction_[cell];
  return result;
}

}  // namespace graphsolve::foam
