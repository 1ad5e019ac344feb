#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/view.hpp"
#include "solver/linalg/numbering.hpp"
#include "solver/linalg/singularity.hpp"
#include "solver/linalg/verdict.hpp"

namespace graphsolve {

/// Refuses a zero on the diagonal, unless it is all of a singular system, which leaves nothing to solve.
struct DiagonalRule {
  /// The refusal names this as what divides by the diagonal.
  Subject subject;
  Count rows;
  Singularity singularity;
  Verdict* verdict;

  GS_HD void refuse(Count row) const {
    if (rows > 1 || !singularity.holds())
      verdict->refuse({Fault::Kind::zero_diagonal, 1, subject, {row, 0, 0}});
  }
};

/// d = 1 / d. Zeros stay.
struct InvertDiagonal {
  static constexpr const char* name = "invert the diagonal";
  using Accumulator = FirstFound;
  View<double> d;
  DiagonalRule rule;
  Numbering numbering;

  GS_HD void operator()(const Cell& cell, FirstFound& zero) const {
    if (d[cell.index] == 0) {
      zero.merge({numbering(cell.index), 0});
    } else {
      d[cell.index] = 1 / d[cell.index];
    }
  }
  GS_HD void finish(const FirstFound& zero) const {
    if (zero.found()) rule.refuse(zero.index);
  }
};

}  // namespace graphsolve
