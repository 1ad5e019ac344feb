#pragma once

#include <optional>

#include "graphs/core/executor.hpp"
#include "graphsolve/options.hpp"
#include "solver/operators/grid/separation.hpp"

// Chooses how to transform each axis, in which precision, and whether that beats multigrid.
namespace graphsolve {

enum class AxisRoute {
  /// The axis of the lines, and any with a single cell.
  none,
  fourier,
  /// cuFFT takes lines that are too long for shared memory.
  library_fourier,
  /// Products with the eigenvectors by cuBLAS, or by Eigen on the CPU.
  dense,
  /// The same for the even and the odd half of a symmetric axis.
  folded,
  /// The same by our own kernel on the FP64 tensor cores.
  tensor_tiles,
};

/// The last two concern only cuBLAS's products; all else is then FP32 and FP64. Neither is ever chosen.
/// Emulation works only in the mode `stream`: cuBLAS 13.1 copies a number from its own stack to the device,
/// which a graph would read after the call has returned.
enum class Arithmetic { fp64, fp32, tf32, emulated_fp64 };

/// Whether values are stored in FP32.
inline bool is_narrow(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::fp32 || arithmetic == Arithmetic::tf32;
}

/// What the choice depends on.
struct Hardware {
  bool is_gpu = false;
  /// The rate of FP32 over that of FP64.
  int fp64_ratio = 2;
  /// A thread block may have so much shared memory.
  std::size_t shared_bytes = 0;
  bool runs_tensor_tiles = false;

  static Hardware of(const Executor& executor);
  bool has_slow_fp64() const { return fp64_ratio > 4; }
};

struct Itinerary {
  int line_axis = 0;
  std::array<AxisRoute, 3> routes{};
  Arithmetic arithmetic = Arithmetic::fp64;
  /// An estimate of a solve's time, in hundredths of multigrid's.
  double cost = 0;
  /// Eigenvectors would take too long to find, or be too inexact for two passes.
  bool is_doubtful = false;
  /// The plan holds so much beyond `Transform::bytes`.
  double table_bytes = 0;

  /// An example is "FFTs along x and y, tridiagonal solves along z".
  std::string describe() const;
};

/// Each axis along which the description lets the lines run has an itinerary. The best comes first.
std::vector<Itinerary> itineraries(const Separation& separation, const Hardware& hardware, Precision precision);

/// Whether the description alone makes the transform exact, and it is expected to beat multigrid safely.
bool transform_is_faster(const Separation& separation, const Hardware& hardware, Precision precision);

/// Tests and the benchmark reach through these the paths that a machine would not choose. Nothing is exported.
struct TransformOverrides {
  /// The route is taken on every axis that allows it.
  std::optional<AxisRoute> route{};
  std::optional<Arithmetic> arithmetic{};
  std::optional<int> fp64_ratio{};
};
inline TransformOverrides transform_overrides;

}  // namespace graphsolve
