#pragma once

#include <cctype>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Words and numbers, as every parser reads them and every message shows them.
namespace graphsolve {

/// The text must be a finite number and nothing else, whatever the locale. It may have a leading + and
/// Fortran's D exponent.
std::optional<double> parse_number(std::string_view text);

/// The text must be digits with an optional sign.
std::optional<std::int64_t> parse_integer(std::string_view text);

inline bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string lower_case(std::string_view text);

/// The mark is that of UTF-8.
inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

/// Besides quoting, it shortens a long text and replaces control characters.
std::string in_quotes(std::string_view text);

/// It returns a text such as "65,536".
std::string grouped(std::int64_t count);
/// It returns a text such as "3.7 MB".
std::string format_bytes(std::size_t bytes);
/// It returns a text such as "0.42 ms" or "12.5 s".
std::string format_milliseconds(double milliseconds);
/// It writes both numbers with four digits, or with as many as show that they differ.
std::pair<std::string, std::string> tell_apart(double first, double second);

/// It returns "; did you mean 'a'?" if one of `known` is close, and then " (allowed: a, b, c)".
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

}  // namespace graphsolve
