#pragma once

#include <graphsolve/ranks.h>
#include <label.H>

namespace graphsolve::foam {

/// Passes GraphSolve's messages through OpenFOAM's own layer, so the adapter suits whichever MPI that uses.
graphsolve_ranks ranks_of(Foam::label communicator);

}  // namespace graphsolve::foam
