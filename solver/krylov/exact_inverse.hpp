#pragma once

#include "graphs/core/recorder.hpp"
#include "graphs/core/view.hpp"

namespace graphsolve {

/// What a preconditioner offers if it is the inverse of A, up to rounding. Where constants are in the null
/// space, its correction has no mean.
class ExactInverse {
 public:
  virtual ~ExactInverse() = default;

  /// Records x += A⁻¹r, which spoils r. `*size` is about the norm of r.
  virtual void record_correction(Recorder& rec, View<double> r, const double* size, View<double> x) const = 0;
  /// Holds x as it was before a correction, until this preconditioner is used again.
  virtual View<const double> former_x() const = 0;
};

}  // namespace graphsolve
