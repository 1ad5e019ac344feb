#pragma once

#include "solver/study/config/value_reader.hpp"

// Each takes a configuration that has been checked and filled with defaults.
namespace graphsolve {

/// From the sections `solver` and `execution`. Near-null vectors are checked against `unknowns`, if that is
/// known.
Options read_options(const Setting& root, const ValueReader& values, std::optional<Count> unknowns);
/// Of b and x.
MemoryKind read_memory(const Setting& root);

}  // namespace graphsolve
