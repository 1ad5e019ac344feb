#include "graphs/core/interop.hpp"

#include <atomic>

namespace graphsolve {

Count next_tick() {
  static std::atomic<Count> ticks{0};
  return ++ticks;
}

void refuse_to_wait_in_capture() {
  throw InputError("this call waits for the GPU, which a capture forbids; inside one, use enqueue");
}

}  // namespace graphsolve
