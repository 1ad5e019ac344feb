#pragma once

#include "graphs/core/kernel.hpp"

namespace graphsolve::testing {

struct WriteRow {
  int* row;
  int value;

  template <class Spawn>
  GS_HD void operator()(Index item, const Spawn& /*spawn*/) const {
    row[item] = value;
  }
};

struct ScaleAndAdd {
  int* values;
  int factor, term;

  template <class Spawn>
  GS_HD void operator()(Index item, const Spawn& /*spawn*/) const {
    values[item] = factor * values[item] + term;
  }
};

/// A child fills each row with its number; then two tails, whose order matters, make that 3·(2·row + 1) + 5.
struct FillRows {
  static constexpr const char* name = "fill rows";
  int* values;
  Index rows, width;
  LaunchLog* log;

  GS_HD LaunchLog* launch_log() const { return log; }

  template <class Spawn>
  GS_HD void operator()(Index row, const Spawn& spawn) const {
    spawn.child(width, WriteRow{&values[Count{row} * width], row});
    if (row != 0) return;
    spawn.tail(rows * width, ScaleAndAdd{values, 2, 1});
    spawn.tail(rows * width, ScaleAndAdd{values, 3, 5});
  }
};

}  // namespace graphsolve::testing
