#pragma once

#include <algorithm>

#include "graphs/core/portable.hpp"
#include "graphs/core/test_hooks.hpp"

namespace graphsolve {

/// On several ranks, a level of up to so many cells is gathered, and each rank solves all of it. A GPU
/// does that in less time than the level's messages would take.
inline Count most_gathered_cells(bool on_gpu) {
  if (test_hooks::most_gathered != 0) return test_hooks::most_gathered;
  return on_gpu ? 1 << 18 : 1 << 15;
}

/// Split multigrid gathers less, because its nodes take many times the memory of a cell, on every rank.
inline Count most_gathered_nodes(bool on_gpu) { return std::min<Count>(most_gathered_cells(on_gpu), 1 << 17); }

/// Algebraic multigrid gathers far less, because its rows are far longer.
inline Count most_gathered_rows() { return most_gathered_cells(false) / 8; }

}  // namespace graphsolve
