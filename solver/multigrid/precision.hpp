#pragma once

namespace graphsolve {

enum class Precision {
  mixed,  ///< an FP32 cycle under FP64 iterations
  full,   ///< FP64 throughout
};

}  // namespace graphsolve
