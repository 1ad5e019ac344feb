#pragma once

#include <string_view>

#include "solver/study/io/files.hpp"

namespace graphsolve {

/// This is for a file that no parser took. It throws InputError with a way to convert the file, if its bytes or
/// its name tell of a format that is not read.
void refuse_foreign_format(const Path& path, std::string_view bytes);

}  // namespace graphsolve
