#pragma once

#include "graphs/core/program.hpp"

namespace graphsolve {

/// Inline SVG: the steps from top to bottom, with a frame round each loop. Long runs of steps lose their
/// middle.
std::string draw_program(const Program& program);

}  // namespace graphsolve
