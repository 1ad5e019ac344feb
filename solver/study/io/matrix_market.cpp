#include "solver/study/io/matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graphs/core/extent.hpp"
#include "solver/study/io/amgx_extension.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

class Parser {
 public:
  Parser(std::string_view text, const std::string& name) : lines_(text, name), bytes_(std::ssize(text)) {}

  MatrixFile parse() {
    read_banner();
    read_comments();
    const Count declared = read_size();
    // An entry takes at least two bytes, so a false header cannot make this large.
    matrix_.entries.reserve(std::min(declared, bytes_ / 2) * (mirror_ == 0 ? 1 : 2));
    next_row_ = first_stored_row(0);
    for (Count n = 0; n < declared; ++n) {
      if (!lines_.next_data_line()) {
        lines_.fail(fmt::format("the file ends after {} of the {} entries that it declares", n, declared));
      }
      add(is_array_ ? read_array_entry() : read_coordinate_entry());
    }
    if (may_be_half_ && has_lower_ != has_upper_) mirror_all();
    if (amgx_) amgx_->read_appendix(lines_, matrix_);
    if (lines_.next_data_line())
      lines_.fail(fmt::format("more than the {} entries that the file declares", declared));
    return std::move(matrix_);
  }

 private:
  std::string banner_word(const char* what, std::initializer_list<std::string_view> allowed) {
    std::string word = lower_case(lines_.word());
    if (word == "complex") lines_.fail("complex matrices are not supported");
    if (std::ranges::count(allowed, word) == 0) {
      lines_.fail(fmt::format("the banner's {} is {}{}", what, word.empty() ? "missing" : in_quotes(word),
                              suggestion(word, allowed)));
    }
    return word;
  }

  void read_banner() {
    std::string first;
    while (first.empty() && lines_.next_line()) first = lower_case(lines_.word());
    if (first != "%%matrixmarket" && first != "%matrixmarket") {
      lines_.fail(
          "the banner is missing; the file must start like '%%MatrixMarket matrix coordinate real general'");
    }
    is_vector_ = banner_word("object", {"matrix", "vector"}) == "vector";
    is_array_ = banner_word("format", {"coordinate", "array"}) == "array";
    is_pattern_ = banner_word("field", {"real", "double", "integer", "pattern"}) == "pattern";
    const std::string symmetry =
        banner_word("symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
    if (symmetry != "general") mirror_ = symmetry == "skew-symmetric" ? -1 : 1;
    if (symmetry == "general" && !is_array_ && !lines_.is_at_end_of_line())
      may_be_half_ = !banner_word("last word", {"symmetric"}).empty();
    lines_.expect_end_of_line("the object, format, field and symmetry");
    if (is_array_ && is_pattern_) lines_.fail("an array cannot be a pattern");
  }

  void read_comments() {
    for (LineReader ahead = lines_; ahead.next_line(); lines_ = ahead) {
      const std::string first = lower_case(ahead.word());
      if (!first.empty() && first.front() != '%' && first.front() != '#') break;
      if (!is_array_ && !is_vector_ && (first == "%%amgx" || first == "%%nvamg")) amgx_.emplace(ahead);
    }
    if (may_be_half_ && !amgx_) lines_.fail("the banner says both 'general' and 'symmetric'");
  }

  /// Returns the number of entries that follow.
  Count read_size() {
    if (!lines_.next_data_line()) lines_.fail("the file ends before the line that gives its size");
    if (!is_array_ && !is_vector_) refuse_entry_as_size(lines_);
    const Count rows = matrix_.rows = lines_.integer("a row count", 0, max_kernel_cells);
    matrix_.columns = is_vector_ ? 1 : lines_.integer("a column count", 0, max_kernel_cells);
    if (mirror_ != 0 && rows != matrix_.columns) lines_.fail("a symmetric matrix must be square");
    Count declared = mirror_ == 0 ? rows * matrix_.columns : rows * (rows + mirror_) / 2;
    if (!is_array_) declared = lines_.integer("an entry count", 0, std::numeric_limits<Count>::max());
    lines_.expect_end_of_line("the size");
    return declared;
  }

  /// "1 1 0.5" is an entry. So is "1 1 4", unless the next line is another part of a 1 x 1 matrix's only one.
  static void refuse_entry_as_size(LineReader ahead) {
    const auto rows = parse_integer(ahead.word());
    const auto columns = parse_integer(ahead.word());
    const std::string_view third = ahead.word();
    const auto count = parse_integer(third);
    const bool is_first_place = rows == columns && (rows == 0 || rows == 1);
    LineReader next = ahead;
    const bool has_parts = rows == 1 && next.next_data_line() && next.word() == "1" && next.word() == "1";
    if (count ? is_first_place && count != 0 && count != rows && !has_parts : parse_number(third).has_value())
      ahead.fail(
          "the size line is missing; rows, columns and the count of entries must come before the first entry");
  }

  Index first_stored_row(Index column) const {
    if (mirror_ == 0) return 0;
    return mirror_ < 0 ? column + 1 : column;
  }

  MatrixEntry read_array_entry() {
    const MatrixEntry entry{next_row_, next_column_, lines_.number("a value")};
    lines_.expect_end_of_line("one value");
    if (++next_row_ == matrix_.rows) next_row_ = first_stored_row(++next_column_);
    return entry;
  }

  MatrixEntry read_coordinate_entry() {
    const Count first = amgx_ ? amgx_->first_index() : 1;
    const auto index = [&](std::string_view what, Count size) {
      const std::string_view hint =
          first == 1 ? "; the file seems zero-based, but Matrix Market counts from 1" : "";
      return static_cast<Index>(lines_.integer(what, first, first + size - 1, hint) - first);
    };
    const Index row = index("a row index", matrix_.rows);
    const Index column = is_vector_ ? 0 : index("a column index", matrix_.columns);
    const double value = is_pattern_ ? 1 : lines_.number("a value");
    lines_.expect_end_of_line("one entry");
    if (mirror_ < 0 && row == column && value != 0) lines_.fail("a skew-symmetric matrix has a zero diagonal");
    return {row, column, value};
  }

  void add(const MatrixEntry& entry) {
    matrix_.entries.push_back(entry);
    if (entry.row == entry.column) return;
    (entry.row > entry.column ? has_lower_ : has_upper_) = true;
    if (mirror_ == 0) return;
    // Mirroring a file that lists both triangles would silently double them.
    if (has_lower_ && has_upper_) {
      lines_.fail(
          "a symmetric file lists one triangle, but this one has entries in both; if it is whole, call it "
          "'general'");
    }
    matrix_.entries.push_back({entry.column, entry.row, mirror_ * entry.value});
  }

  void mirror_all() {
    for (std::size_t n = 0, listed = matrix_.entries.size(); n < listed; ++n) {
      const MatrixEntry entry = matrix_.entries[n];
      if (entry.row != entry.column) matrix_.entries.push_back({entry.column, entry.row, entry.value});
    }
  }

  LineReader lines_;
  Count bytes_;
  MatrixFile matrix_;
  bool is_vector_ = false;
  bool is_array_ = false;
  bool is_pattern_ = false;
  /// The factor on an entry's mirror image; 0 if it has none.
  int mirror_ = 0;
  std::optional<AmgxExtension> amgx_;
  /// The banner says "general symmetric", as some AMGX files do. They list one triangle or both.
  bool may_be_half_ = false;
  bool has_lower_ = false;
  bool has_upper_ = false;
  Index next_row_ = 0;
  Index next_column_ = 0;
};

}  // namespace

MatrixFile parse_matrix_market(std::string_view text, const std::string& name) {
  return Parser(text, name).parse();
}

void write_matrix_market(std::ostream& out, const SparseMatrix& matrix) {
  out << fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix.rows,
                     matrix.column_count, matrix.nonzeros());
  for (Count row = 0; row < matrix.rows; ++row) {
    for (Count n = matrix.offsets[row]; n < matrix.offsets[row + 1]; ++n) {
      out << fmt::format("{} {} {}\n", row + 1, matrix.columns[n] + 1, matrix.values[n]);
    }
  }
}

void write_matrix_market(std::ostream& out, std::span<const double> values, Count columns) {
  out << fmt::format("%%MatrixMarket matrix array real general\n{} {}\n", std::ssize(values) / columns,
                     columns);
  for (const double value : values) out << fmt::format("{}\n", value);
}

}  // namespace graphsolve
