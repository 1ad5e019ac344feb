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
};

Solution download_solution(LoadedProblem& problem, std::optional<double> t);

/// In the format that the extension names.
void write_solution_file(const Path& path, const Solution& solution);

}  // namespace graphsolve
