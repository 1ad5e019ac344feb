#pragma once

#include "solver/linalg/layout.hpp"
#include "solver/linalg/sealed_regions.hpp"
#include "solver/operators/csr/matrix_region_kernels.hpp"

namespace graphsolve {

/// A connected set of rows that would be sealed, if their sums are only the rounding of saved digits.
struct NearlySealed {
  /// The set's first row, counting from 0.
  Count row = nowhere;
  /// The most by which such rows miss zero, as a share of their absolute sums.
  double error = 0;
  /// No reaction is likely to explain that: they miss it both ways, or by the last digit of the entries.
  bool looks_rounded = false;
};

/// Follows a matrix's sealed regions through its refreshes. They are searched for only when a survey shows that
/// they may have changed.
class MatrixRegions {
 public:
  /// `survey` is in device memory. With `is_declared` the user says that constants are in the null space.
  MatrixRegions(Executor& executor, const Layout& vectors, const RowSurvey* survey, bool is_declared);
  static double bytes(Count rows) { return SealedRegions::bytes(rows, true); }

  /// Either kind of refresh must follow a survey of these values.
  void record_refresh(Recorder& rec, const CsrView<double>& a, Verdict* verdict) const;
  /// It waits for the device, and makes room. It returns true if that has moved the regions.
  bool refresh(const CsrView<double>& a);

  /// Whether the last `refresh` found regions whose columns do not cancel with the present weights.
  bool needs_left_null_vector() const { return needs_left_null_vector_; }
  /// It returns true for the first vector, which recorded programs do not know.
  bool take_left_null_vector(const CsrView<double>& a, Buffer<double> weights);

  /// It waits for the device.
  NearlySealed find_nearly_sealed(const CsrView<double>& a) const;

  Singularity singularity() const { return {true, &sealing_.data()->is_whole}; }
  const SealedRegions& regions() const { return regions_; }

 private:
  void record_weighing(Recorder& rec, const CsrView<double>& a) const;

  Executor& executor_;
  Layout vectors_;
  const RowSurvey* survey_;
  bool is_declared_;
  bool needs_left_null_vector_ = false;
  Buffer<Sealing> sealing_;
  SealedRegions regions_;
};

}  // namespace graphsolve
