#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "graphsolve/device.hpp"

namespace graphsolve {

enum class Method { automatic, jacobi, cg, multigrid, bicgstab, gmres, richardson };
enum class PreconditionerKind { automatic, none, jacobi, multigrid, chebyshev, amg, ilu0, transform };

enum class Precision {
  mixed,  ///< an FP32 cycle under FP64 iterations
  full,   ///< FP64 throughout
};

/// Which kernel multiplies by a CSR matrix on a GPU. The CPU always uses `fused`.
enum class Spmv { automatic, fused, cusparse };

/// What becomes of AMG's hierarchy, or ILU's factors, when a matrix gets new values.
enum class Reuse {
  refresh,  ///< new values in the old structure
  keep,     ///< as it is: the answer is still right, but may take more iterations
  rebuild,  ///< from scratch, and `automatic` chooses anew
};

/// What algebraic multigrid cannot tell from the matrix of a system such as elasticity.
struct AmgOptions {
  /// The unknowns of a node, which must be neighbouring rows.
  int block_size = 1;
  /// Vectors that A nearly annihilates, such as rigid-body modes, one after another. By default they are a
  /// constant in each of a node's unknowns.
  std::shared_ptr<const std::vector<double>> near_null{};

  friend bool operator==(const AmgOptions& a, const AmgOptions& b) {
    return a.block_size == b.block_size && a.near_null == b.near_null;
  }
};

/// Writes `out` from `in`; both are dense and in the solver's memory. On a GPU it is called while the solve is
/// captured: it must only launch work on `stream`, and what it passes by value is frozen. On the CPU it is
/// called in every iteration, and does the work itself.
using VectorFunction = std::function<void(const double* in, double* out, StreamHandle stream)>;

/// The YAML sections `solver` and `execution`; docs/configuration.md describes the keys.
struct GRAPHSOLVE_API Options {
  Method method = Method::automatic;
  PreconditionerKind preconditioner = PreconditionerKind::automatic;
  /// z = M⁻¹r, in place of `preconditioner`. For CG, M must be symmetric and definite.
  VectorFunction custom_preconditioner{};
  double rtol = 1e-8;
  double atol = 0;
  std::int64_t max_iterations = 10000;
  double relaxation = 1;
  std::int64_t restart = 30;
  Precision precision = Precision::mixed;
  /// The same bits on the CPU and on every GPU.
  bool reproducible = false;
  int chebyshev_degree = 3;
  AmgOptions amg{};

  /// These are fixed when a solver is made.
  Device device{};
  Mode mode = Mode::loop;
  /// 0 chooses.
  int check_every = 0;
  Spmv spmv = Spmv::automatic;

  /// The solver throws OutOfMemory rather than hold more.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();

  /// 1 to 3: the guess is extrapolated, to that order, from this solver's last solutions.
  int extrapolation = 0;

  GRAPHSOLVE_LAYOUT_TAG static Options parse(const std::string& yaml);
  GRAPHSOLVE_LAYOUT_TAG static Options load(const std::string& path);
};

}  // namespace graphsolve
