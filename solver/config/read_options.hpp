#pragma once

#include "solver/config/value_reader.hpp"

// Each takes a section that has been checked and filled with defaults.
namespace graphsolve {

SolverOptions read_solver(const Setting& solver, const ValueReader& values);
ExecutionOptions read_execution(const Setting& execution, const ValueReader& values);

}  // namespace graphsolve
