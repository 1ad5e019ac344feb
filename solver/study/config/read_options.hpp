#pragma once

#include "solver/study/config/value_reader.hpp"

// Each takes a section that has been checked and filled with defaults.
namespace graphsolve {

/// Near-null vectors are checked against `unknowns`, if that is known.
SolverOptions read_solver(const Setting& solver, const ValueReader& values, std::optional<Count> unknowns);
ExecutionOptions read_execution(const Setting& execution, const ValueReader& values);

}  // namespace graphsolve
