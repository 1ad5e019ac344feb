#pragma once

#include <array>
#include <string>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// A value that a matrix may not have, and where it is.
struct Fault {
  enum class Kind : std::int32_t {
    none,
    cell_not_finite,
    cell_not_positive,
    cell_not_a_number,
    face_negative,
    wall_not_allowed,
    no_unknown_cell,
    too_many_regions,
    entry_not_finite,
    zero_diagonal,
    /// `value` is the axis along which the layers were taken to follow one another.
    not_layered,
  };
  Kind kind = Kind::none;
  /// How many numbers of `at` count.
  std::int32_t dimensions = 1;
  /// A literal on the host, which kernels only pass on: the field, or what divides by the diagonal.
  const char* subject = nullptr;
  /// A cell or a face; a row and a column as the caller counts them; or a row, counting from 0.
  std::array<Count, 3> at{};
  double value = 0;

  /// Whether it is one only for some preconditioners.
  bool depends_on_options() const { return kind == Kind::zero_diagonal || kind == Kind::not_layered; }
};

/// The text of the error.
std::string describe(const Fault& fault);

/// What a refresh has made of the values that it read. It lives in device memory.
struct Verdict {
  Flag usable = 1;
  /// The first that was found.
  Fault fault;

  GS_HD void refuse(const Fault& found) {
    if (usable != 0) fault = found;
    usable = 0;
  }
};

struct ResetVerdict {
  static constexpr const char* name = "reset the verdict";
  Verdict* verdict;

  GS_HD void operator()() const { *verdict = {}; }
};

}  // namespace graphsolve
