#pragma once

#include "solver/study/io/vtk.hpp"
#include "solver/study/loaded_problem.hpp"

namespace graphsolve {

/// A solution on the host.
struct Solution {
  Shape shape;
  /// Empty for a matrix.
  std::optional<Grid> root;
  PatchField field;
  std::optional<double> t;
  /// These still read from the problem.
  std::vector<CellArray> further_arrays{};
  RunPosition position{};
  /// The patches are an adaptive mesh's blocks.
  bool has_leaves = false;
};

Solution download_solution(LoadedProblem& problem, std::optional<double> t, const RunPosition& position);

/// In the format that the extension names.
void write_solution_file(const Path& path, const Solution& solution);

}  // namespace graphsolve
