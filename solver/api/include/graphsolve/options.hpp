#pragma once

#include <functional>
#include <limits>

#include "graphsolve/device.hpp"

namespace graphsolve {

enum class Method { automatic, jacobi, cg, multigrid };
enum class PreconditionerKind { automatic, none, jacobi, multigrid };

enum class Precision {
  mixed,  ///< an FP32 cycle under FP64 iterations
  full,   ///< FP64 throughout
};

/// Which kernel multiplies by a CSR matrix on a GPU. The CPU always uses `fused`.
enum class Spmv { automatic, fused, cusparse };

/// Writes `out` from `in`; both are dense and in the solver's memory. On a GPU it is called while the solve is
/// captured: it must only launch work on `stream`, and what it passes by value is frozen. On the CPU it is
/// called in every iteration, and does the work itself.
using VectorFunction = std::function<void(const double* in, double* out, StreamHandle stream)>;

/// The YAML sections `solver` and `execution`; docs/configuration.md describes the keys.
struct GRAPHSOLVE_API Options {
  Method method = Method::automatic;
  PreconditionerKind preconditioner = PreconditionerKind::automatic;
  /// z = M⁻¹r for CG, in place of `preconditioner`. M must be symmetric and definite.
  VectorFunction custom_preconditioner{};
  double rtol = 1e-8;
  double atol = 0;
  std::int64_t max_iterations = 10000;
  double relaxation = 1;
  Precision precision = Precision::mixed;

  /// These are fixed when a solver is made.
  Device device{};
  Mode mode = Mode::loop;
  /// 0 chooses.
  int check_every = 0;
  Spmv spmv = Spmv::automatic;

  /// The solver throws OutOfMemory rather than hold more.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();

  static Options parse(const std::string& yaml);
  static Options load(const std::string& path);
};

}  // namespace graphsolve
