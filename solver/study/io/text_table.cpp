#include "solver/study/io/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "solver/study/io/line_reader.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

constexpr std::string_view blanks = " \t\r";
constexpr std::string_view digits = "0123456789";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Such a word has digits on both sides of one comma, with points only between thousands: "1,5", "-2,25e-3" or
/// "1.234,5".
bool may_have_decimal_comma(std::string_view word) {
  std::size_t comma = word.find(',');
  if (comma == std::string_view::npos || word.find_first_of(digits, comma) != comma + 1) return false;
  std::string with_point(word);
  with_point[comma] = '.';
  for (; comma > 4 && with_point[comma - 4] == '.'; comma -= 4) with_point.erase(comma - 4, 1);
  return parse_number(with_point).has_value();
}

std::string_view separators_in(std::string_view line) {
  if (line.find(';') != std::string_view::npos) return ";";
  if (line.find(',') == std::string_view::npos) return blanks;
  // Where commas and blanks both stand between digits, the commas are decimal ones.
  for (std::string_view rest = line; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of(blanks));
    if (word.size() < line.size() && may_have_decimal_comma(word)) return blanks;
    rest = trimmed(rest.substr(word.size()));
  }
  return ",";
}

/// The fields lose their quotes. A separator at the end of the line adds nothing.
void split(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  const std::string_view separators = separators_in(line);
  while (!line.empty()) {
    const std::size_t closing = line.starts_with('"') ? line.find('"', 1) : 0;
    const std::size_t end = std::min(line.size(), line.find_first_of(separators, closing));
    std::string_view field = trimmed(line.substr(0, end));
    if (field.size() >= 2 && field.starts_with('"') && field.ends_with('"'))
      field = field.substr(1, field.size() - 2);
    fields.push_back(field);
    line = trimmed(line.substr(std::min(line.size(), end + 1)));
  }
}

/// Anything like a number, or that stands for a missing one, is a mistake and no heading.
bool is_heading(std::string_view field) {
  const std::string word = lower_case(field);
  return !word.empty() &&
         ((word[0] >= 'a' && word[0] <= 'z') || word.find_first_of(digits) == std::string::npos) &&
         word != "nan" && word != "na" && word != "inf" && word != "-inf" && word != "infinity";
}

class Parser {
 public:
  Parser(std::string_view text, const std::string& name) : lines_(text, name) {}

  NpyArray parse() {
    for (bool is_first = true; lines_.next_data_line(); is_first = false) {
      const std::string_view line = trimmed(lines_.rest_of_line());
      split(line, fields_);
      if (is_first && fields_.size() > 1 && fields_[0].empty()) refuse_row_numbers();
      if (is_first && std::ranges::all_of(fields_, is_heading)) {
        headings_ = std::ssize(fields_);
        commas_are_separators_ = headings_ > 1 && separators_in(line) == ",";
        continue;
      }
      if (std::ranges::all_of(fields_, &std::string_view::empty)) continue;
      read_row(line);
    }
    require_clear_commas();
    return {{rows_, columns_}, std::move(values_)};
  }

 private:
  [[noreturn]] static void refuse_comma(const LineReader& lines, std::string_view text) {
    lines.fail(fmt::format(
        "the comma in {} may be a decimal one; decimals are written with a point, and columns of whole numbers "
        "need a space after each comma",
        in_quotes(text)));
  }

  void require_clear_commas() const {
    if (doubt_ && !commas_are_separators_) refuse_comma(doubt_->lines, doubt_->line);
  }

  [[noreturn]] void refuse_row_numbers() const {
    lines_.fail("the first column has no heading, and so seems to number the rows; save the table without it");
  }

  void read_row(std::string_view line) {
    if (may_have_decimal_comma(line.substr(0, line.find_last_not_of(',') + 1))) {
      if (!doubt_) doubt_ = {lines_, line};
    } else if (fields_.size() > 1 && line.find(',') != std::string_view::npos) {
      commas_are_separators_ = true;
    }
    for (const std::string_view field : fields_) {
      const auto value = parse_number(field);
      if (!value && may_have_decimal_comma(field)) refuse_comma(lines_, field);
      if (!value) {
        lines_.fail(fmt::format("expected a value (a finite number), found {}",
                                field.empty() ? "an empty cell" : in_quotes(field)));
      }
      values_.push_back(*value);
    }
    if (rows_++ == 0) columns_ = std::ssize(fields_);
    if (headings_ > 0 && columns_ == headings_ + 1 && (!doubt_ || commas_are_separators_)) refuse_row_numbers();
    if (std::ssize(fields_) == columns_) return;
    // A column with decimal commas has none in its whole numbers.
    require_clear_commas();
    lines_.fail(fmt::format("this line has {} numbers, but those before it have {}", fields_.size(), columns_));
  }

  /// The first line that could be one number or two.
  struct Doubt {
    LineReader lines;
    std::string_view line;
  };

  LineReader lines_;
  std::vector<std::string_view> fields_;
  std::vector<double> values_;
  Count headings_ = 0;
  Count rows_ = 0;
  Count columns_ = 0;
  std::optional<Doubt> doubt_;
  bool commas_are_separators_ = false;
};

}  // namespace

NpyArray parse_text_table(std::string_view text, const std::string& name) { return Parser(text, name).parse(); }

}  // namespace graphsolve
