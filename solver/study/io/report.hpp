#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graphs/core/executor.hpp"
#include "graphsolve/result.hpp"
#include "solver/amr/refinement_options.hpp"
#include "solver/krylov/stopping.hpp"
#include "solver/preconditioners/amg/level_size.hpp"

namespace graphsolve {

/// The error against the exact solution, at cell centres.
struct SolutionError {
  double l2 = 0;
  double max = 0;
};

/// Swept keys with their values, as YAML text.
using SweepPoint = std::vector<std::pair<std::string, std::string>>;

/// One sweep point, right-hand side, time step or refinement cycle.
struct SolveRecord {
  Status status = Status::converged;
  Count iterations = 0;
  double relative_residual = 0;
  std::optional<SolutionError> error{};
  /// A time step gives the time at its end.
  std::optional<double> t{};
  SweepPoint point{};
  /// The cells of the mesh, or the rows of a matrix.
  Count cells = 0;
  /// These are set if the mesh adapts, but the estimate only in a steady problem.
  std::optional<int> levels{};
  std::optional<double> estimated_error{};
  /// Which of several right-hand sides it was, counting from 1.
  std::optional<Count> column{};
  /// The solve is the last of its sweep point.
  bool ends_point = false;
};

/// An automatic choice that was given up.
struct FallbackRecord {
  std::string method, preconditioner;
  SolveResult result;
};

/// The same problem solved on the CPU. With several sweep points, the one that differs most.
struct Verification {
  Status status = Status::converged;
  Count iterations = 0;
  double max_difference = 0;
  /// ‖x − x_cpu‖ / ‖x_cpu‖
  double relative_difference = 0;
};

struct Timings {
  double read = 0;
  double setup = 0;
  /// The part of `setup` spent estimating errors, changing the mesh and evaluating fields on it.
  double regrid = 0;
  double solve = 0;
  double total = 0;
};

struct Report {
  /// The name of the configuration or the matrix. It may be empty.
  std::string name;
  /// If any solve failed, this is the status of the first that did.
  Status status = Status::converged;
  bool on_gpu = false;
  int ranks = 1;
  /// How several ranks pass their messages.
  std::string network;
  std::string device_name;
  /// Why `device: auto` ended on the CPU.
  std::string device_note;
  /// Whether b and x were in managed memory.
  bool managed = false;
  std::string mode, method, preconditioner;
  StoppingCriteria stopping{};
  /// The refinement's tolerance.
  double error_tolerance = 0;
  /// Why `auto` chose the method and the preconditioner. It is empty if there was no choice.
  std::string choice;
  std::vector<FallbackRecord> fallbacks;
  /// The levels of algebraic multigrid.
  std::vector<LevelSize> hierarchy;
  /// Only a matrix has these two.
  std::optional<std::string> spmv;
  std::optional<Count> nonzeros;
  /// A grid's cells along each axis, x first.
  std::vector<Count> cells;
  Count unknowns = 0;
  /// How many regions the last solve projected.
  Count sealed_regions = 0;

  /// The report's top-level figures describe the last of these.
  std::vector<SolveRecord> solves;
  bool has_series = false;
  std::vector<double> residual_history;
  Timings time_ms;
  std::size_t memory_bytes = 0;
  GraphCounts graph;
  std::optional<RefinementSummary> refinement;
  std::optional<Verification> verification;

  std::vector<std::string> warnings;
  /// The list is there only if the configuration has an `expect` block.
  std::optional<std::vector<std::string>> missed_expectations;
  std::vector<std::string> files_written;

  void add(SolveRecord solve);
  /// Ignores repeats, and stops at a number that a person could read.
  void warn(const std::string& warning);

  std::string to_json() const;
};

}  // namespace graphsolve
