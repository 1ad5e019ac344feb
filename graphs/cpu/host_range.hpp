#pragma once

#include <memory>

#include "graphs/core/address_range.hpp"

namespace graphsolve {

/// With `poisoned`, new memory reads as NaN.
std::unique_ptr<AddressRange> reserve_host_range(std::size_t bytes, bool poisoned);

}  // namespace graphsolve
