#pragma once

#include <optional>

#include "solver/linalg/box_view.hpp"
#include "solver/linalg/callers_array.hpp"

namespace graphsolve {

/// The dense b and x of a solve, and the copies that connect them to a caller's arrays inside the graph.
struct SolveVectors {
  BoxView<const double> b;
  View<double> x;
  Extent extent{};
  std::optional<CopyCells> load_b{}, load_x{}, store_x{};
  /// The caller's x holds floats.
  bool rounds_x = false;
  /// `load_x` writes zeros, and into the ghosts too, which is quicker than leaving them out.
  bool clears_x = false;
  /// The caller's x, if a solve may overwrite it between loading and storing its copy.
  std::optional<BoxView<double>> spare{};

  void record(Recorder& rec, const std::optional<CopyCells>& copy) const {
    if (copy) record_copy(rec, extent, *copy);
  }
  void record_load_x(Recorder& rec) const {
    if (load_x) record_copy(rec, clears_x ? Extent(x.size) : extent, *load_x);
  }
  /// Another attempt loads nothing again. The caller's b may be its x, and so be overwritten by now.
  SolveVectors going_on() const {
    SolveVectors next = *this;
    next.load_b.reset();
    next.load_x.reset();
    return next;
  }
  /// Vectors of one shape record the same nodes, so one graph can be patched from these to those.
  std::array<bool, 4> shape() const {
    return {load_b.has_value(), load_x.has_value(), store_x.has_value(), rounds_x};
  }
  bool operator==(const SolveVectors&) const = default;
};

}  // namespace graphsolve
