#pragma once

// The whole C++ interface. It needs C++17, and no CUDA headers.
#include "graphsolve/graphs.hpp"
#include "graphsolve/solver.hpp"
#include "graphsolve/study.hpp"
