#pragma once

#include <string>
#include <string_view>

namespace graphsolve {

/// The result suits text or a quoted attribute, in XML or HTML. Bytes that neither can hold become U+FFFD.
std::string escaped(std::string_view text);

/// Undoes `escaped`.
std::string unescaped(std::string_view text);

std::string base64(std::string_view bytes);

}  // namespace graphsolve
