#pragma once

#include <string>

#include "solver/io/report.hpp"

namespace graphsolve::app {

/// A few lines for a person to read.
std::string summarise(const Report& report);

/// Such as "3.7 MB".
std::string format_bytes(std::size_t bytes);

/// The GPUs, or why there are none, and the CPU.
std::string list_devices();

}  // namespace graphsolve::app
