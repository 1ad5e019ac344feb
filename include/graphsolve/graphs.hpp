#pragma once

// What GraphSolve::graphs offers without the solvers.
#include "graphsolve/array.hpp"
#include "graphsolve/replay.hpp"
