#pragma once

#include <vector>

#include "graphsolve/ranks.h"

namespace graphsolve {

using Message = graphsolve_message;

/// What one step of a program passes between ranks: messages to and from some of them, or a gather from all.
struct Messages {
  std::vector<Message> list{};
  /// The array that is gathered in place. It is null if there is no gather.
  void* gathered = nullptr;
  std::size_t bytes_each = 0;
};

}  // namespace graphsolve
