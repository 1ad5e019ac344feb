#pragma once

#include "solver/operators/grid/stencil_operator.hpp"
#include "solver/preconditioners/transform/host_kernels.hpp"
#include "solver/preconditioners/transform/layer_kernels.hpp"

namespace graphsolve {

/// The middle stage: once the other axes are transformed, each line is a tridiagonal system of its own.
template <class T>
class LineSolver {
 public:
  /// `scale` multiplies the operator. Storage is reused where it fits.
  void plan(const StencilOperator& a, int line_axis, double scale);
  /// `which` is 0 or 1, for the first or second of the other axes. The values are kept until they are set
  /// again.
  void set_eigenvalues(Executor& executor, int which, const std::vector<double>& eigenvalues);
  void record_layers(Recorder& rec) const { rec.run(lines_.length, measure_); }
  /// `from` and `to` may be the same.
  void record_solve(Recorder& rec, T* from, T* to) const;

 private:
  void record_sweeps(Recorder& rec, const CellRings<T>& cells) const;
  void record_centring(Recorder& rec, T* values) const;

  Lines lines_;
  MeasureLayers<T> measure_{};
  Singularity singularity_;
  Buffer<Layer<T>> layers_;
  std::array<Buffer<T>, 2> eigenvalues_;
  /// The levels run from the longest rings to those of one node. There are none if thread blocks solve whole
  /// lines.
  std::vector<SegmentRings<T>> levels_;
  Buffer<T> level_values_;
  Buffer<double> mean_;
};

/// Records the refusal of arrays that vary along another axis.
void record_layer_check(Recorder& rec, const StencilOperator& a, int line_axis, Verdict* verdict);

}  // namespace graphsolve
