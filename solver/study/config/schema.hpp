#pragma once

#include <string>

namespace graphsolve {

/// The table of keys as a JSON Schema, draft 7. It passes all that the parser takes, but cannot judge formulas,
/// files, or most rules that join two keys.
std::string configuration_schema();

}  // namespace graphsolve
