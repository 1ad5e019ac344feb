#pragma once

#include "solver/study/io/vtk.hpp"
#include "solver/study/loaded_problem.hpp"

namespace graphsolve {

/// A solution on the host.
struct Solution {
  Shape shape;
  /// A matrix has no root grid.
  std::optional<Grid> root;
  PatchField field;
  std::optional<double> t;
  /// These arrays still read from the problem, which must outlive their use.
  std::vector<CellArray> further_arrays{};
  RunPosition position{};
  /// The patches are an adaptive mesh's blocks.
  bool has_leaves = false;
};

Solution download_solution(LoadedProblem& problem, std::optional<double> t, const RunPosition& position);

/// The path's extension names the format.
void write_solution_file(const Path& path, const Solution& solution);

}  // namespace graphsolve
