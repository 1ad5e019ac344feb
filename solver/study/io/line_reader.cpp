#include "solver/study/io/line_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "graphsolve/errors.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

std::string found(std::string_view word) { return word.empty() ? "the end of the line" : in_quotes(word); }

/// The quick way for nearly every word: takes it off `line` if it is a plain number that `is_allowed`.
template <class T, class IsAllowed>
bool take_plain(std::string_view& line, T& value, const IsAllowed& is_allowed) {
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), value);
  const std::string_view rest = line.substr(end - line.data());
  if (error != std::errc{} || (!rest.empty() && !is_blank(rest.front())) || !is_allowed(value)) return false;
  line = rest;
  return true;
}

}  // namespace

LineReader::LineReader(std::string_view text, std::string name)
    : rest_(without_byte_order_mark(text)), name_(std::move(name)) {
  if (is_utf16(rest_)) fail("the file is UTF-16; save it as UTF-8");
}

bool LineReader::next_line() {
  if (rest_.empty()) return false;
  line_ = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(rest_.size(), line_.size() + 1));
  ++line_number_;
  return true;
}

bool LineReader::next_data_line() {
  while (next_line()) {
    skip_blanks();
    if (!line_.empty() && line_.front() != '%' && line_.front() != '#') return true;
  }
  return false;
}

std::string_view LineReader::word() {
  skip_blanks();
  const std::string_view word = line_.substr(0, std::ranges::find_if(line_, is_blank) - line_.begin());
  line_.remove_prefix(word.size());
  return word;
}

double LineReader::number(std::string_view what) {
  skip_blanks();
  if (double plain = 0; take_plain(line_, plain, [](double read) { return std::isfinite(read); })) return plain;
  const std::string_view text = word();
  const auto value = parse_number(text);
  if (!value) {
    fail(fmt::format("expected {} (a finite number), found {}{}", what, found(text),
                     text.find(',') != std::string_view::npos ? "; decimals are written with a point" : ""));
  }
  return *value;
}

Count LineReader::integer(std::string_view what, Count lowest, Count highest, std::string_view hint) {
  skip_blanks();
  if (Count plain = 0; take_plain(line_, plain, [&](Count read) { return read >= lowest && read <= highest; }))
    return plain;
  const std::string_view text = word();
  const auto value = parse_integer(text);
  if (!value || *value < lowest || *value > highest) {
    fail(fmt::format("expected {} from {} to {}, found {}{}", what, lowest, highest, found(text),
                     value == lowest - 1 ? hint : ""));
  }
  return *value;
}

void LineReader::expect_end_of_line(std::string_view expected) {
  if (const std::string_view extra = word(); !extra.empty()) {
    fail(fmt::format("unexpected {}; this line holds {}", in_quotes(extra), expected));
  }
}

void LineReader::fail(const std::string& problem) const {
  throw InputError(fmt::format("{}:{}: {}", name_, std::max<Count>(line_number_, 1), problem));
}

void LineReader::skip_blanks() {
  while (!line_.empty() && is_blank(line_.front())) line_.remove_prefix(1);
}

}  // namespace graphsolve
