#pragma once

#include <string>

#include "solver/io/report.hpp"

namespace graphsolve {

/// A few lines for a person to read.
std::string summarise(const Report& report);

/// Such as "3.7 MB".
std::string format_bytes(std::size_t bytes);

}  // namespace graphsolve
