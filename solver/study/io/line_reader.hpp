#pragma once

#include <string>
#include <string_view>

#include "graphs/core/portable.hpp"

namespace graphsolve {

inline bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

/// Walks through a text word by word. Its errors name the file and the line.
class LineReader {
 public:
  LineReader(std::string_view text, std::string name);

  /// Returns false at the end of the text.
  bool next_line();
  /// Skips blank lines, and those that start with % or #.
  bool next_data_line();

  bool is_at_end_of_line() {
    skip_blanks();
    return line_.empty();
  }
  std::string_view rest_of_line() const { return line_; }
  /// The word is empty at the end of the line.
  std::string_view word();
  double number(std::string_view what);
  /// `hint` ends the message for a number just below the range.
  Count integer(std::string_view what, Count lowest, Count highest, std::string_view hint = {});
  void expect_end_of_line(std::string_view expected);

  [[noreturn]] void fail(const std::string& problem) const;

 private:
  void skip_blanks();

  std::string_view rest_;
  std::string_view line_;
  std::string name_;
  Count line_number_ = 0;
};

}  // namespace graphsolve
