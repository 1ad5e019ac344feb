#include "solver/engine/method_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/direct/direct_solve.hpp"
#include "solver/preconditioners/schur/saddle_blocks.hpp"

namespace graphsolve {
namespace {

using Kind = PreconditionerKind;
using Factorising = Openings::Factorising;

struct Pair {
  Method method;
  Kind preconditioner;
};

struct Advice {
  std::vector<Pair> pairs;
  std::string reason;
};

/// The options with their automatic parts taken from `pair`.
Options completed(Options options, const Pair& pair) {
  if (options.method == Method::richardson)
    options.preconditioner = inverse_for_richardson(options.preconditioner);
  if (options.method == Method::automatic) {
    const Kind given = options.custom_preconditioner ? Kind::none : options.preconditioner;
    // A factorisation of a singular matrix may need GMRES after all.
    const bool is_exact =
        given == Kind::transform || (given == Kind::direct && pair.preconditioner != Kind::direct);
    options.method = is_exact ? Method::richardson : pair.method;
    if (given == Kind::schur) options.method = Method::gmres;
  }
  if (!takes_preconditioner(options.method) || options.custom_preconditioner) {
    options.preconditioner = Kind::none;
  } else if (options.preconditioner == Kind::automatic) {
    options.preconditioner = pair.preconditioner;
  }
  return options;
}

bool leaves_a_choice(const Options& options) {
  return options.method == Method::automatic ||
         (takes_preconditioner(options.method) && !options.custom_preconditioner &&
          options.preconditioner == Kind::automatic);
}

Choice only(const Options& options, const Pair& pair, const char* reason) {
  return {{{completed(options, pair)}}, leaves_a_choice(options) ? reason : ""};
}

/// GMRES is sturdier the later it restarts. Its two bases may take half a gigabyte.
Count long_restart(Count rows) { return std::clamp<Count>((Count{1} << 25) / rows, 30, 300); }

/// The restart of a method that `auto` has chosen. A restart other than the default is the user's.
Count restart_for(const Options& options, Count rows) {
  return options.restart == Options().restart ? long_restart(rows) : options.restart;
}

/// Jacobi then leaves a condition number of at most 9.
bool has_dominant_diagonal(const MatrixTraits& a) {
  return !a.has_zero_diagonal() && a.off_diagonal_share <= 0.8;
}

Advice advise(const MatrixTraits& a, const Options& options, Count second_block_rows) {
  using enum Method;
  if (second_block_rows > 0) {
    return {{{gmres, Kind::schur}},
            fmt::format("the matrix is a saddle point, with {} constraint{}", second_block_rows,
                        second_block_rows == 1 ? "" : "s")};
  }
  const bool never_restarts = a.rows <= restart_for(options, a.rows);
  const Method general = never_restarts ? gmres : bicgstab;
  const std::string small = never_restarts ? ", and small enough for GMRES not to restart" : "";
  if (a.has_zero_diagonal()) {
    return {{{gmres, options.method == cg ? Kind::none : Kind::ilu0}},
            fmt::format("the diagonal is zero in row {}", a.zero_diagonal_row + 1)};
  }
  if (a.diagonal_has_both_signs != 0) {
    return {{{general, options.method == cg ? Kind::jacobi : Kind::ilu0}},
            "the matrix has a diagonal of both signs" + small};
  }
  const bool dominant = has_dominant_diagonal(a) && options.amg == AmgOptions();
  const Kind preconditioner = dominant ? Kind::jacobi : Kind::amg;
  const std::string diagonal =
      fmt::format("with a {}{}", dominant ? "dominant diagonal" : "diagonal of one sign",
                  a.constant_null_space ? " and constants in its null space" : "");
  if (a.symmetric)
    return {{{cg, preconditioner}, {gmres, preconditioner}}, "the matrix is symmetric, " + diagonal};
  return {{{general, preconditioner}, {general, Kind::ilu0}},
          "the matrix is not symmetric, " + diagonal + small};
}

bool has_cycle(const Options& options) {
  const PreconditionerRow& row = preconditioner_for(options);
  return &row == &row_of(Kind::amg) || &row == &row_of(Kind::multigrid) || &row == &row_of(Kind::transform);
}

/// The iterations that an attempt may take without halving the residual, if another could follow.
Count patience_of(const Options& attempt, const Options& asked, Count rows) {
  if (attempt.preconditioner == Kind::direct) return 30;
  if (attempt.preconditioner == Kind::schur) return 100;
  if (attempt.method == Method::bicgstab && has_cycle(attempt) && leaves_a_choice(asked)) return 50;
  if (attempt.method == Method::bicgstab || attempt.method == Method::gmres) return 600;
  // CG's residual can rise for long while its error falls: under a weak preconditioner, until news has crossed
  // the mesh. Of those, `auto` takes only Jacobi, for a dominant diagonal.
  if (has_cycle(attempt)) return attempt.precision == Precision::mixed ? 300 : 1000;
  return asked.preconditioner == Kind::automatic && !asked.custom_preconditioner ? 300
                                                                                 : std::max<Count>(1000, rows);
}

/// Lets a first attempt that may round to FP32 be repeated without.
Choice with_wider_attempt(Choice choice) {
  Options wide = choice.attempts.front().options;
  if (!has_cycle(wide) || std::exchange(wide.precision, Precision::full) != Precision::mixed) return choice;
  choice.attempts.insert(choice.attempts.begin() + 1, {.options = wide, .widens = true});
  return choice;
}

Choice with_patience(Choice choice, const Options& asked, Count rows) {
  for (Attempt& attempt : std::span(choice.attempts).first(choice.attempts.size() - 1))
    attempt.patience = patience_of(attempt.options, asked, rows);
  return choice;
}

Choice with_multigrid(const Options& options, Count cells) {
  Choice choice = only(options, {Method::cg, Kind::multigrid}, "a grid's operator is symmetric");
  if (options.method != Method::automatic) return choice;
  // A negative reaction can make the operator indefinite.
  Options general = completed(options, {Method::gmres, Kind::multigrid});
  general.restart = restart_for(options, cells);
  choice.attempts.push_back({general});
  return choice;
}

Choice for_grid(const Options& options, const Separation& separation, const Hardware& hardware) {
  const Pair exact{Method::richardson, Kind::transform};
  const Count cells = separation.grid().cells.cells();
  if (options.custom_preconditioner || !takes_preconditioner(options.method))
    return with_multigrid(options, cells);
  if (options.preconditioner == Kind::direct)
    return only(options, exact, "a factorisation is the exact inverse");
  if (options.preconditioner == Kind::transform || options.method == Method::richardson)
    return only(options, exact, "the transform is the exact inverse of a separable grid");
  // The transform's tables and library calls differ in their last bits from machine to machine.
  if (options.preconditioner == Kind::automatic && !options.reproducible &&
      transform_is_faster(separation, hardware, options.precision))
    return only(options, exact, "the grid is separable, so a transform is exact, and faster than multigrid");
  return with_multigrid(options, cells);
}

void add_factorisation(Advice& advice, const Options& options, Factorising when, Count rows) {
  if (options.preconditioner == Kind::direct) {
    advice.reason = "a factorisation is the exact inverse";
    when = Factorising::first;
  } else if (when == Factorising::first) {
    advice.reason = fmt::format(
        "the matrix has only {} rows, so its factors are quicker to apply than any iteration", rows);
  }
  if (when == Factorising::never) return;
  const auto place = when == Factorising::last ? advice.pairs.end()
                                               : advice.pairs.begin() + (when == Factorising::second ? 1 : 0);
  advice.pairs.insert(place, {{Method::richardson, Kind::direct}, {Method::gmres, Kind::direct}});
}

Factorising when_to_factorise(const Options& options, const CsrOperator& a, const MatrixTraits& traits) {
  if (options.reproducible) return Factorising::never;
  if (traits.rows > DirectSolve::small_rows) return Factorising::last;
  // AMG inverts such a tiny matrix without a library, and it knows the null space of sealed regions.
  const bool may_be_definite = traits.symmetric && !may_be_saddle_point(traits);
  const bool has_better = (traits.rows <= most_coarsest_rows && may_be_definite) ||
                          has_dominant_diagonal(traits) || traits.constant_null_space ||
                          a.has_separate_regions();
  const bool is_open =
      options.method == Method::automatic && options.amg == AmgOptions() && !options.schur_blocks;
  return is_open && !has_better && DirectSolve::is_quick(a) ? Factorising::first : Factorising::second;
}

Choice with_fallbacks(const Options& options, const MatrixTraits& traits, const Openings& openings) {
  Advice advice = advise(traits, options, openings.second_block_rows);
  advice.pairs.insert(advice.pairs.end(), {{Method::gmres, Kind::ilu0}, {Method::gmres, Kind::none}});
  add_factorisation(advice, options, openings.factorising, traits.rows);
  // No other preconditioner would make a matrix fit for CG.
  if (options.method == Method::cg) advice.pairs.resize(1);

  Choice choice{{}, advice.reason};
  for (const Pair& pair : advice.pairs) {
    Options attempt = completed(options, pair);
    if (options.method == Method::automatic) attempt.restart = restart_for(options, traits.rows);
    const auto is_repeat = [&](const Attempt& earlier) { return name_of(earlier.options) == name_of(attempt); };
    if (std::ranges::none_of(choice.attempts, is_repeat)) choice.attempts.push_back({attempt});
  }
  return choice;
}

}  // namespace

Choice choose_for_grid(const Options& options, const Separation& separation, const Hardware& hardware) {
  return with_patience(with_wider_attempt(for_grid(options, separation, hardware)), options,
                       separation.grid().cells.cells());
}

Choice choose_for_grid(const Options& options, const StencilOperator& grid) {
  const bool may_transform = options.preconditioner == Kind::automatic ||
                             options.preconditioner == Kind::transform || options.method == Method::richardson;
  if (may_transform && grid.share() == nullptr)
    return choose_for_grid(options, grid.separation(), Hardware::of(grid.executor()));
  // Every update chooses, and taking the operator apart would show in the time of a small one.
  const Count cells = grid.layout().global_size();
  return with_patience(with_wider_attempt(with_multigrid(options, cells)), options, cells);
}

void store_coefficients_for(const Options& options, LinearOperator& a) {
  auto* grid = dynamic_cast<StencilOperator*>(&a);
  if (grid == nullptr || grid->weights() == nullptr || grid->stored()) return;
  const Choice choice = choose_for_grid(options, *grid);
  if (choice.attempts.front().options.preconditioner != Kind::transform) grid->store_coefficients();
}

Choice choose_for_mesh(const Options& options, Count cells) {
  return with_patience(with_multigrid(options, cells), options, cells);
}

Choice choose_for_operator(const Options& options, bool has_diagonal) {
  return only(options, {Method::cg, has_diagonal ? Kind::jacobi : Kind::none},
              "a custom operator is taken to be symmetric and definite");
}

Openings find_openings(const Options& options, const CsrOperator& a, const MatrixTraits& traits) {
  const bool takes_any_matrix = options.method == Method::automatic || options.method == Method::gmres ||
                                options.method == Method::bicgstab;
  if (!takes_any_matrix || options.preconditioner != Kind::automatic || options.custom_preconditioner ||
      a.share() != nullptr)
    return {};
  Openings openings{when_to_factorise(options, a, traits)};
  if (options.schur_blocks) {
    openings.second_block_rows =
        std::ranges::count(given_second_block(*options.schur_blocks, traits.rows), true);
  } else if (may_be_saddle_point(traits) || has_skew_blocks(a, traits)) {
    openings.second_block_rows = std::ranges::count(find_second_block(a), true);
  }
  return openings;
}

Choice choose_for_matrix(const Options& options, const MatrixTraits& traits, const Openings& openings) {
  constexpr double widest_even_diagonal = 1000;
  Choice choice = leaves_a_choice(options) ? with_fallbacks(options, traits, openings) : only(options, {}, "");
  choice = with_patience(with_wider_attempt(std::move(choice)), options, traits.rows);
  // With this patience an attempt converges or gives way before the default `max_iterations`.
  constexpr Count before_factorising = 300;
  for (Attempt& attempt : choice.attempts) {
    attempt.has_uneven_rows = traits.largest_diagonal > widest_even_diagonal * traits.smallest_diagonal;
    // Under a fast central flow, every cycle takes long to gain its first digit.
    constexpr Count for_central_flow = 200;
    if (!traits.symmetric && traits.largest_scaled_entry > 2 && attempt.patience != 0 &&
        has_cycle(attempt.options))
      attempt.patience = std::max(attempt.patience, for_central_flow);
    if (openings.factorising == Factorising::second)
      attempt.patience = std::min(attempt.patience, before_factorising);
  }
  return choice;
}

std::string name_of(const Options& options) {
  std::string name(name_of(options.method));
  if (options.method == Method::gmres) name += fmt::format("({})", options.restart);
  if (options.custom_preconditioner) return name + " with the caller's preconditioner";
  if (options.preconditioner == Kind::none) return name;
  return fmt::format("{} with {}", name, name_of(options.preconditioner));
}

}  // namespace graphsolve
