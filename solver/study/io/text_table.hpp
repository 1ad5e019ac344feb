#pragma once

#include "solver/study/io/npy.hpp"

namespace graphsolve {

/// Reads rows of finite numbers as NumPy and spreadsheets write them: split by blanks, commas or semicolons,
/// perhaps in quotes, and perhaps under one row of headings. The shape is (rows, columns). `name` is for error
/// messages.
NpyArray parse_text_table(std::string_view text, const std::string& name);

}  // namespace graphsolve
