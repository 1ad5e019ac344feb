#pragma once

#include "solver/study/config/input_files.hpp"

namespace graphsolve {

/// `root` has been through `complete`.
Config read_config(const Setting& root, InputFiles& files);

}  // namespace graphsolve
