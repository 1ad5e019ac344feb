#pragma once

#include <list>

#include "solver/operators/grid/grid_share.hpp"
#include "solver/operators/grid/rough_coefficients.hpp"

namespace graphsolve {

/// Turns coefficients that cover a rank's own box into ones over its placement. Those that are read in a cell's
/// neighbours are copied, and get ghosts.
class PaddedCoefficients {
 public:
  /// It keeps pointers to the share and to the arrays. With a null share it changes nothing.
  RoughCoefficients plan(const GridShare* share, int dimensions, RoughCoefficients own);
  /// Reads the arrays again. The copies are scratch, and last only until the operator's refresh ends.
  void record_refresh(Recorder& rec) const;

 private:
  struct Copy {
    RealView<const void> from;
    /// The extents of the given array, and of the padded one.
    Extent given, stored;
    const Route* ghosts;
    Buffer<double> values;
  };

  const GridShare* share_ = nullptr;
  std::list<Copy> copies_;
};

}  // namespace graphsolve
