#include "solver/text/markup.hpp"

#include <bit>
#include <cstdint>

#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

/// The bytes of the first character, or 0 if it is not UTF-8 or XML forbids it.
std::size_t character_length(std::string_view text) {
  const auto first = static_cast<std::uint8_t>(text.front());
  if (first < 0x80) return first >= ' ' ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = first & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if (std::countl_one(static_cast<std::uint8_t>(next)) != 1) return 0;
    code = code << 6U | (static_cast<std::uint8_t>(next) & 0x3fU);
  }
  const bool is_overlong = code < (length == 2 ? 0x80U : 1U << (5 * length - 4));
  const bool is_forbidden =
      (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return is_overlong || is_forbidden ? 0 : length;
}

}  // namespace

std::string escaped(std::string_view text) {
  constexpr std::string_view special = "&<>\"'\t\n\r";
  std::string safe;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (special.find(text.front()) != std::string_view::npos) {
      safe += "&#" + std::to_string(int{text.front()}) + ';';
    } else {
      safe += length != 0 ? text.substr(0, length) : "\xef\xbf\xbd";
    }
    text.remove_prefix(length != 0 ? length : 1);
  }
  return safe;
}

std::string unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t end = text.starts_with("&#") ? text.find(';') : std::string_view::npos;
    const auto code = end != std::string_view::npos ? parse_integer(text.substr(2, end - 2)) : std::nullopt;
    plain += code ? static_cast<char>(*code) : text.front();
    text.remove_prefix(code ? end + 1 : 1);
  }
  return plain;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    std::uint32_t bits = 0;
    for (std::size_t n = 0; n < 3; ++n)
      bits = bits << 8U | (n < group.size() ? static_cast<std::uint8_t>(group[n]) : 0U);
    for (std::size_t n = 0; n < 4; ++n) text += n <= group.size() ? digits[bits >> (18 - 6 * n) & 0x3fU] : '=';
  }
  return text;
}

}  // namespace graphsolve
