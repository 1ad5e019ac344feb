#pragma once

#include <functional>

#include "graphsolve/device.hpp"
#include "graphsolve/ranks.h"

namespace graphsolve {

/// All ranks must call this. If `work` throws on any, all throw the lowest one's error, which names that rank.
/// It is for a caller's own steps that may fail on some ranks, such as loading options; they must pass no
/// messages.
GRAPHSOLVE_API void together(const graphsolve_ranks& ranks, const std::function<void()>& work);

/// All ranks must call this. It fills in what `device` leaves open: the ranks of a machine take its GPUs in
/// turn, and divide its cores. It is for a program that has not chosen a GPU for each rank.
GRAPHSOLVE_API Device device_for_rank(const graphsolve_ranks& ranks, const Device& device = {});

}  // namespace graphsolve
