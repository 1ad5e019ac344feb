#include "solver/study/io/amgx_extension.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "solver/text/text.hpp"

namespace graphsolve {

AmgxExtension::AmgxExtension(LineReader& line) {
  constexpr auto known = std::to_array<std::string_view>({"diagonal", "rhs", "solution", "base0", "sorted"});
  constexpr Count largest_block = 1000;
  bool has_block = false;
  for (std::string word; !(word = lower_case(line.word())).empty();) {
    if (const auto size = parse_integer(word)) {
      if (*size < 1 || *size > largest_block || (has_block && *size != block_))
        line.fail(fmt::format("blocks must be square, with 1 to {} rows", largest_block));
      block_ = *size;
      has_block = true;
    } else if (std::ranges::count(known, word) == 0) {
      line.fail(fmt::format("unknown word {} in the AMGX line{}", in_quotes(word), suggestion(word, known)));
    }
    has_diagonal_ = has_diagonal_ || word == "diagonal";
    has_rhs_ = has_rhs_ || word == "rhs";
    has_guess_ = has_guess_ || word == "solution";
    zero_based_ = zero_based_ || word == "base0";
  }
}

void AmgxExtension::read_appendix(LineReader& lines, MatrixFile& matrix) const {
  const Count rows = matrix.rows;
  if (rows != matrix.columns || rows % block_ != 0)
    lines.fail("an AMGX matrix must be square, and made of whole blocks");
  std::vector<double> numbers;
  while (lines.next_data_line()) {
    while (!lines.is_at_end_of_line()) numbers.push_back(lines.number("a value"));
  }
  const Count diagonal = has_diagonal_ ? rows * block_ : 0;
  const Count vectors = (has_rhs_ ? 1 : 0) + (has_guess_ ? 1 : 0);
  // AMGX writes each vector's length before it, but its manual and many files do not.
  const bool has_lengths = std::ssize(numbers) == diagonal + vectors * (rows + 1);
  if (!has_lengths && std::ssize(numbers) != diagonal + vectors * rows) {
    lines.fail(fmt::format("the AMGX line announces {} values after the entries, but there are {}",
                           diagonal + vectors * rows, numbers.size()));
  }
  for (Count n = 0; n < diagonal; ++n) {
    const Count row = n / block_;
    matrix.entries.push_back(
        {static_cast<Index>(row), static_cast<Index>(row - row % block_ + n % block_), numbers[n]});
  }
  auto next = numbers.begin() + diagonal;
  const auto take = [&](std::vector<double>& vector) {
    if (has_lengths && *next++ != static_cast<double>(rows))
      lines.fail(fmt::format("a vector after the entries does not have {} values", rows));
    vector.assign(next, next + rows);
    next += rows;
  };
  if (has_rhs_) take(matrix.rhs);
  if (has_guess_) take(matrix.initial_guess);
}

}  // namespace graphsolve
