#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Words and numbers, as every parser reads them and every message shows them.
namespace graphsolve {

/// A finite number and nothing else, whatever the locale. Takes a leading + and Fortran's D exponent.
std::optional<double> parse_number(std::string_view text);

/// Digits with an optional sign.
std::optional<std::int64_t> parse_integer(std::string_view text);

std::string lower_case(std::string_view text);

/// In quotes, shortened if long, with control characters replaced.
std::string in_quotes(std::string_view text);

/// "; did you mean 'a'?" if one of `known` is close, then " (allowed: a, b, c)".
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

}  // namespace graphsolve
