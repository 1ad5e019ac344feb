#pragma once

#include "solver/study/config/value_reader.hpp"

// Each takes a configuration that has been checked and filled with defaults.
namespace graphsolve {

/// This rank's part of a problem's unknowns, for a size of the blocks that must stay together.
using OwnUnknowns = std::function<ArrayPart(int block_size)>;

/// Reads the sections `solver` and `execution`. Near-null vectors are fitted to the unknowns, if those are
/// known.
Options read_options(const Setting& root, const ValueReader& values, const OwnUnknowns& own_unknowns = {});
/// Reads where b and x are kept.
MemoryKind read_memory(const Setting& root);

}  // namespace graphsolve
