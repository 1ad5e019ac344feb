#include "solver/engine/method_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace graphsolve {
namespace {

using Kind = PreconditionerKind;

struct Pair {
  Method method;
  Kind preconditioner;
};

struct Advice {
  std::vector<Pair> pairs;
  std::string reason;
};

/// The options with their automatic parts taken from `pair`.
SolverOptions completed(SolverOptions options, const Pair& pair) {
  if (options.method == Method::automatic) options.method = pair.method;
  if (!takes_preconditioner(options.method) || options.custom_preconditioner) {
    options.preconditioner = Kind::none;
  } else if (options.preconditioner == Kind::automatic) {
    options.preconditioner = pair.preconditioner;
  }
  return options;
}

bool leaves_a_choice(const SolverOptions& options) {
  return options.method == Method::automatic ||
         (takes_preconditioner(options.method) && !options.custom_preconditioner &&
          options.preconditioner == Kind::automatic);
}

Choice only(const SolverOptions& options, const Pair& pair, const char* reason) {
  return {{completed(options, pair)}, leaves_a_choice(options) ? reason : ""};
}

/// GMRES is sturdier the later it restarts. Its two bases may take half a gigabyte.
Count long_restart(Count rows) { return std::clamp<Count>((Count{1} << 25) / rows, 30, 300); }

Advice advise(const MatrixTraits& a, const SolverOptions& options) {
  using enum Method;
  const bool never_restarts = a.rows <= long_restart(a.rows);
  const Method general = never_restarts ? gmres : bicgstab;
  const std::string small = never_restarts ? ", and small enough for GMRES not to restart" : "";
  if (a.zero_diagonal_row) {
    return {{{gmres, options.method == cg ? Kind::none : Kind::ilu0}},
            fmt::format("the diagonal is zero in row {}", *a.zero_diagonal_row + 1)};
  }
  if (a.diagonal_has_both_signs) {
    return {{{general, options.method == cg ? Kind::jacobi : Kind::ilu0}},
            "the matrix has a diagonal of both signs" + small};
  }
  // Jacobi then leaves a condition number of at most 9.
  const bool dominant = a.off_diagonal_share <= 0.8 && options.amg == AmgOptions();
  const Kind preconditioner = dominant ? Kind::jacobi : Kind::amg;
  const std::string diagonal =
      fmt::format("with a {}{}", dominant ? "dominant diagonal" : "diagonal of one sign",
                  a.constant_null_space ? " and constants in its null space" : "");
  if (a.symmetric)
    return {{{cg, preconditioner}, {gmres, preconditioner}}, "the matrix is symmetric, " + diagonal};
  return {{{general, preconditioner}, {general, Kind::ilu0}},
          "the matrix is not symmetric, " + diagonal + small};
}

}  // namespace

Choice choose_for_grid(const SolverOptions& options) {
  return only(options, {Method::cg, Kind::multigrid}, "a grid's operator is symmetric");
}

Choice choose_for_operator(const SolverOptions& options) {
  return only(options, {Method::cg, Kind::jacobi}, "a custom operator is taken to be symmetric and definite");
}

Choice choose_for_matrix(const SolverOptions& options, const MatrixTraits& traits) {
  if (!leaves_a_choice(options)) return only(options, {}, "");
  Advice advice = advise(traits, options);
  advice.pairs.insert(advice.pairs.end(), {{Method::gmres, Kind::ilu0}, {Method::gmres, Kind::none}});
  // No other preconditioner would make a matrix fit for CG.
  if (options.method == Method::cg) advice.pairs.resize(1);

  Choice choice{{}, advice.reason};
  for (const Pair& pair : advice.pairs) {
    SolverOptions attempt = completed(options, pair);
    if (options.method == Method::automatic)
      attempt.restart = std::max(options.restart, long_restart(traits.rows));
    attempt.stopping.patience =
        attempt.preconditioner == Kind::amg && attempt.method == Method::bicgstab ? 50 : 600;
    const auto is_repeat = [&](const SolverOptions& earlier) { return name_of(earlier) == name_of(attempt); };
    if (std::ranges::none_of(choice.attempts, is_repeat)) choice.attempts.push_back(attempt);
  }
  choice.attempts.back().stopping.patience = 0;
  return choice;
}

bool calls_for_fallback(const SolveResult& result) {
  // If the residual of the best x is not finite, neither was that of the start.
  return !is_success(result.status) && result.status != Status::max_iterations &&
         result.status != Status::interrupted && std::isfinite(result.relative_residual);
}

bool uses_multigrid(const SolverOptions& options) {
  return options.method == Method::multigrid || options.preconditioner == Kind::multigrid;
}

bool uses_diagonal(const SolverOptions& options) {
  return options.method == Method::jacobi || options.preconditioner == Kind::jacobi;
}

std::string name_of(const SolverOptions& options) {
  std::string name(name_in(method_names, options.method));
  if (options.method == Method::gmres) name += fmt::format("({})", options.restart);
  if (options.custom_preconditioner) return name + " with the caller's preconditioner";
  if (options.preconditioner == Kind::none) return name;
  return fmt::format("{} with {}", name, name_in(preconditioner_names, options.preconditioner));
}

}  // namespace graphsolve
