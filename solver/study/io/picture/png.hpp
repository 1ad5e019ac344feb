#pragma once

#include <string>

#include "solver/study/io/picture/canvas.hpp"

namespace graphsolve {

/// The bytes of a PNG file with a palette, which takes about a third of what full colour would.
std::string encode_png(const Canvas& canvas);

}  // namespace graphsolve
