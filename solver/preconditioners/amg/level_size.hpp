#pragma once

#include "graphs/core/portable.hpp"

namespace graphsolve {

struct LevelSize {
  Count rows = 0;
  Count nonzeros = 0;
  Count prolongator_nonzeros = 0;
};

}  // namespace graphsolve
