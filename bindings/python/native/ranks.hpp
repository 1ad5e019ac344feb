#pragma once

#include <nanobind/nanobind.h>

#include "graphsolve/ranks.h"

namespace graphsolve::python {

/// Messages go through mpi4py, so the package suits whichever MPI that was built with. The communicator must
/// outlive the call that takes the result.
graphsolve_ranks ranks_of(nanobind::handle communicator);

}  // namespace graphsolve::python
