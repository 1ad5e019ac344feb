#pragma once

#include "graphs/ranks/communicator.hpp"
#include "graphsolve/device.hpp"

namespace graphsolve {

/// It is collective, and fills in what a device leaves open: the ranks of a node take its GPUs in turn, and
/// share out the cores that they may run on, because a thread that waits for one holds up every rank.
Device device_for_rank(Device device, Communicator& ranks, bool chooses_gpu = true);

}  // namespace graphsolve
