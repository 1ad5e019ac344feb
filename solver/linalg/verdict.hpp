#pragma once

#include <array>
#include <string>
#include <string_view>

#include "graphs/core/accumulators.hpp"
#include "graphs/core/extent.hpp"
#include "graphs/core/portable.hpp"

namespace graphsolve {

/// A name that kernels only pass on. Its text stays on the host, and other ranks get the copy of its beginning.
struct Subject {
  const char* text = nullptr;
  std::array<char, 24> beginning{};

  Subject() = default;
  Subject(const char* name) : text(name) {
    std::string_view(name).copy(beginning.data(), beginning.size() - 1);
  }

  const char* name() const { return text != nullptr ? text : beginning.data(); }
};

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
  /// The field, or what divides by the diagonal.
  Subject subject{};
  /// A cell or a face; a row and a column as the caller counts them; or a row, counting from 0.
  std::array<Count, 3> at{};
  double value = 0;
  /// It is set if only some ranks have found a fault.
  std::int32_t rank = -1;

  /// Whether it is a fault only for some preconditioners.
  bool depends_on_options() const { return kind == Kind::zero_diagonal || kind == Kind::not_layered; }
};

std::string describe(const Fault& fault);

/// What a refresh has made of the values that it read. It lives in device memory.
struct Verdict {
  Flag usable = 1;
  /// Only the first fault is kept.
  Fault fault;

  GS_HD void refuse(const Fault& found) {
    if (usable != 0) fault = found;
    usable = 0;
  }
};

struct FirstRefusal {
  Tally refusals;
  Fault fault;

  GS_HD void merge(const FirstRefusal& other) {
    if (other.refusals.value() > 0 && (refusals.value() == 0 || other.fault.rank < fault.rank))
      fault = other.fault;
    refusals.merge(other.refusals);
  }
};

/// Gives all ranks the verdict of the first that has refused a value.
struct AgreeOnVerdict {
  static constexpr const char* name = "agree on the verdict";
  using Accumulator = FirstRefusal;
  Verdict* verdict;
  std::int32_t rank, ranks;

  GS_HD void operator()(const Cell& /*only*/, FirstRefusal& first) const {
    if (verdict->usable != 0) return;
    first = {{1}, verdict->fault};
    first.fault.rank = rank;
    first.fault.subject.text = nullptr;
  }
  GS_HD void finish(const FirstRefusal& first) const {
    if (first.refusals.value() == 0) return;
    *verdict = {0, first.fault};
    if (first.refusals.value() == ranks) verdict->fault.rank = -1;
  }
};

struct ResetVerdict {
  static constexpr const char* name = "reset the verdict";
  Verdict* verdict;

  GS_HD void operator()() const { *verdict = {}; }
};

}  // namespace graphsolve
