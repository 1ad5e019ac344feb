#include "graphsolve/ranks.hpp"

#include "graphs/ranks/communicator.hpp"
#include "graphs/ranks/node.hpp"

namespace graphsolve {

void together(const graphsolve_ranks& ranks, const std::function<void()>& work) {
  Communicator(ranks).together(work);
}

Device device_for_rank(const graphsolve_ranks& ranks, const Device& device) {
  Communicator communicator(ranks);
  Device chosen;
  communicator.together([&] { chosen = device_for_rank(device, communicator); });
  return chosen;
}

}  // namespace graphsolve
