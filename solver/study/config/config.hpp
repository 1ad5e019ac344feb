#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <variant>

#include "graphsolve/result.hpp"
#include "solver/amr/refinement_options.hpp"
#include "solver/engine/option_rules.hpp"
#include "solver/fields/time_stepper.hpp"
#include "solver/linalg/matrix_traits.hpp"
#include "solver/linalg/sparse_matrix.hpp"
#include "solver/study/io/checkpoint.hpp"
#include "solver/study/io/files.hpp"

namespace graphsolve {

using SharedVector = std::shared_ptr<const std::vector<double>>;

/// A matrix from a file, with what was found out about it.
struct InspectedMatrix {
  SparseMatrix matrix;
  MatrixTraits traits;
  /// These are null unless the file has them.
  SharedVector rhs{}, initial_guess{};
};

/// This rank's rows of some vectors, one vector after another. A process that is alone has all rows.
struct OwnRows {
  SharedVector values{};
  Count columns = 0;
};

struct MatrixProblem {
  std::shared_ptr<const InspectedMatrix> a;
  /// The rows of this rank.
  Count first_row = 0, end_row = 0;
  /// There is at least one right-hand side.
  OwnRows rhs;
  /// There is no guess, which means zero; one for all right-hand sides; or one for each.
  OwnRows initial_guess;
  NullSpace null_space = NullSpace::automatic;
};

/// Input files, each with every key that names it.
using PathsWithKeys = std::set<std::pair<Path, std::string>>;

struct OutputOptions {
  std::vector<Path> solutions;
  /// Time steps or sweep points between numbered snapshots; 0 for none.
  Count every = 0;
  std::optional<Path> report, html, system;
};

inline bool holds_plain_array(const Path& path) {
  return extension_of(path) == ".npy" || extension_of(path) == ".npz" || extension_of(path) == ".mtx";
}
inline bool is_vtk(const Path& path) { return extension_of(path) == ".vti" || extension_of(path) == ".vtu"; }

struct Expectations {
  std::optional<Status> status;
  std::optional<Count> max_iterations;
  std::optional<double> max_error;
  std::optional<Count> max_cells;
};

/// One point of a configuration, checked, with its input files read.
struct Config {
  std::variant<GridProblem, MatrixProblem> problem;
  /// The sections `solver` and `execution`.
  Options solver;
  /// Where b and x are kept.
  MemoryKind memory = MemoryKind::device;
  std::optional<TimeInterval> time;
  /// The path is set if `time.initial` is a file. The checkpoint is what that holds beside the field.
  std::optional<Path> initial_file;
  std::shared_ptr<const Checkpoint> checkpoint = std::make_shared<const Checkpoint>();
  std::optional<RefinementOptions> refinement;
  OutputOptions output;
  std::optional<Expectations> expect;
  /// These tell of input that is allowed but probably not meant.
  std::vector<std::string> warnings;

  /// Whether a vector is needed to sample fields into, for the error or a file.
  bool samples_fields() const {
    const auto* on_grid = std::get_if<GridProblem>(&problem);
    return on_grid != nullptr && (on_grid->exact || std::ranges::any_of(output.solutions, is_vtk));
  }
  bool continues_checkpoint() const { return time && checkpoint->t && time->starts_at(*checkpoint->t); }
  RunOptions run_options() const { return {solver.mode, solver.check_every}; }
  double start_time() const { return time ? time->start : 0; }
  double end_time() const { return time ? time->end : 0; }
};

}  // namespace graphsolve
