#pragma once

#include <ostream>

#include "solver/grid/patch.hpp"

namespace graphsolve {

/// A VTK unstructured grid of lines, quadrilaterals or hexahedra, with the cell arrays `u` and `level`.
void write_vtu(std::ostream& out, const PatchField& field);

}  // namespace graphsolve
