#pragma once

#include "solver/amr/composite_system.hpp"
#include "solver/fields/patch.hpp"

// Copies to the host, for output. Leaves come in the order of their slots.
namespace graphsolve {

PatchField download_leaves(Executor& executor, const Forest& forest, View<const double> values);

/// With each row times its cell's volume over a root cell's, which makes the matrix symmetric.
SparseMatrix assemble_leaves(Executor& executor, const CompositeSystem& system);
std::vector<double> weighted_leaves(Executor& executor, const Forest& forest, View<const double> b);

}  // namespace graphsolve
