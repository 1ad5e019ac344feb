#include "solver/text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>

namespace graphsolve {
namespace {

constexpr std::size_t longest_shown = 80;

std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

template <class T>
std::optional<T> parse_whole(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  text = without_plus(text);
  std::optional<double> value = parse_whole<double>(text);
  if (!value) {
    std::string rewritten = lower_case(text);
    std::ranges::replace(rewritten, 'd', 'e');
    // The wider type takes numbers that underflow a double, which then round to zero.
    if (const auto wide = parse_whole<long double>(rewritten); wide && std::fabs(*wide) < 1) {
      value = parse_whole<double>(rewritten).value_or(static_cast<double>(*wide));
    } else {
      value = parse_whole<double>(rewritten);
    }
  }
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_whole<std::int64_t>(without_plus(text));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string in_quotes(std::string_view text) {
  std::size_t length = std::min(text.size(), longest_shown);
  // The cut must not fall inside a UTF-8 character.
  while (length > 0 && length < text.size() && (static_cast<unsigned char>(text[length]) & 0xc0U) == 0x80U)
    --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return fmt::format("'{}{}'", shown, text.size() > longest_shown ? "..." : "");
}

std::string grouped(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (auto place = std::ssize(digits) - 3; place > (count < 0 ? 1 : 0); place -= 3)
    digits.insert(place, 1, ',');
  return digits;
}

std::string format_bytes(std::size_t bytes) {
  auto size = static_cast<double>(bytes) / 1000;
  for (const char* unit : {"kB", "MB"}) {
    if (size < 1000) return fmt::format("{:.1f} {}", size, unit);
    size /= 1000;
  }
  return fmt::format("{:.1f} GB", size);
}

std::string format_milliseconds(double milliseconds) {
  if (milliseconds < 999.5) return fmt::format("{:.3g} ms", milliseconds);
  return fmt::format("{:.{}f} s", milliseconds / 1000, milliseconds < 10'000 ? 2 : 1);
}

std::pair<std::string, std::string> tell_apart(double first, double second) {
  for (int digits = 4;; ++digits) {
    std::pair texts{fmt::format("{:.{}g}", first, digits), fmt::format("{:.{}g}", second, digits)};
    if (texts.first != texts.second || !std::islessgreater(first, second)) return texts;
  }
}

std::string suggestion(std::string_view word, std::span<const std::string_view> known) {
  const std::string lower = lower_case(word.substr(0, longest_shown));
  const auto distance = [&](std::string_view name) {
    // A shortened name, such as max_iter, is as near as a slip of one letter.
    return lower.size() >= 3 && name.starts_with(lower) ? 1 : edit_distance(lower, lower_case(name));
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  const bool is_close =
      nearest != known.end() && distance(*nearest) <= std::min(lower.size() - 1, 1 + lower.size() / 3);
  const std::string guess = is_close ? fmt::format("; did you mean '{}'?", *nearest) : "";
  return fmt::format("{} (allowed: {})", guess, fmt::join(known, ", "));
}

}  // namespace graphsolve
