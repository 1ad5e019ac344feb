#pragma once

#include "graphs/core/growing_arrays.hpp"
#include "solver/linalg/weights.hpp"

namespace graphsolve {

/// The size of x − y.
struct Difference {
  double root_mean_square = 0;
  double largest = 0;
};

/// The vectors that an operator acts on: their size, their inner product and where they are stored.
struct Layout {
  Count size = 0;
  AnyWeights weights = EqualWeights{static_cast<double>(size)};
  /// Set if vectors grow in place with a mesh.
  GrowingArrays* arrays = nullptr;

  double total_weight() const;

  /// Sizes a vector, keeping its memory where possible.
  void fit(Executor& executor, Buffer<double>& vector) const;

  /// A second pass with `refine` removes the first one's rounding error, so that a constant vector minus its
  /// mean is exactly zero.
  void measure_mean(Recorder& rec, View<const double> x, double* mean, bool refine = false) const;
  /// Leaves the mean that it took out in `*mean`.
  void remove_mean(Recorder& rec, View<double> x, double* mean) const;

  Difference difference(Executor& executor, View<const double> x, View<const double> y) const;
};

}  // namespace graphsolve
