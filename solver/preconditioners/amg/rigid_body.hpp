#pragma once

#include "solver/operators/csr/csr_operator.hpp"
#include "solver/preconditioners/amg/recipe.hpp"

namespace graphsolve {

/// `positions` has x of every node, then y, and with a block of 3 then z.
NearNullSpace rigid_body_modes(Executor& executor, Index block, View<const double> positions);

/// Positions of the nodes of an elastic body, right up to a shift and a scale that vary slowly. Those do not
/// change what the modes span on an aggregate. The result is empty if the body is held so firmly that rotations
/// do not matter. `sign` is that of the diagonal. No ranks may share the matrix.
Buffer<double> recover_positions(const CsrOperator& a, Index block, double sign);

}  // namespace graphsolve
