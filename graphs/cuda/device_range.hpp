#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "graphs/core/address_range.hpp"

namespace graphsolve {

/// `stream` is where the memory will be used.
std::unique_ptr<AddressRange> reserve_device_range(int ordinal, cudaStream_t stream, std::size_t bytes);

}  // namespace graphsolve
