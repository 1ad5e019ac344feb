#pragma once

#include "solver/study/io/line_reader.hpp"
#include "solver/study/io/matrix_file.hpp"

namespace graphsolve {

/// What a comment line that starts with %%AMGX or %%NVAMG adds to a Matrix Market file.
class AmgxExtension {
 public:
  /// Reads the rest of that line.
  explicit AmgxExtension(LineReader& line);

  Count first_index() const { return zero_based_ ? 0 : 1; }

  /// Reads what follows the entries: the diagonal blocks, b and the initial guess, each if it was announced.
  void read_appendix(LineReader& lines, MatrixFile& matrix) const;

 private:
  Count block_ = 1;
  bool zero_based_ = false;
  bool has_diagonal_ = false;
  bool has_rhs_ = false;
  bool has_guess_ = false;
};

}  // namespace graphsolve
