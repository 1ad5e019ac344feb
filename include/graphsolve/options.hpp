#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "graphsolve/device.hpp"

namespace graphsolve {

enum class Method { automatic, jacobi, cg, multigrid, bicgstab, gmres, richardson };
enum class PreconditionerKind {
  automatic,
  none,
  jacobi,
  multigrid,
  chebyshev,
  amg,
  ilu0,
  transform,
  direct,
  schur
};

enum class Precision {
  mixed,  ///< an FP32 cycle under FP64 iterations
  full,   ///< FP64 throughout
};

/// Which kernel multiplies by a CSR matrix on a GPU. The CPU always uses `fused`.
enum class Spmv { automatic, fused, cusparse };

/// What becomes of AMG's hierarchy, or ILU's factors, when a matrix gets new values.
enum class Reuse {
  refresh,  ///< new values in the old structure
  keep,     ///< nothing changes; the answer is still right, but may take more iterations
  rebuild,  ///< all is built from scratch, and `automatic` chooses anew
};

enum class AmgCoarsening { automatic, aggregation, classical };
/// Both smoothers are Jacobi sweeps. `chebyshev` gives each sweep its own weight.
enum class AmgSmoother { automatic, chebyshev, jacobi };

/// Algebraic multigrid finds from the matrix whatever is left at its default.
struct AmgOptions {
  /// How many unknowns a node has. They must be neighbouring rows.
  int block_size = 1;
  /// Vectors that A nearly annihilates, such as rigid-body modes, one after another.
  std::shared_ptr<const std::vector<double>> near_null{};
  /// For elasticity, the nodes' positions can replace `near_null`: x of every node, then y, and in 3D then z.
  std::shared_ptr<const std::vector<double>> coordinates{};
  AmgCoarsening coarsening = AmgCoarsening::automatic;
  AmgSmoother smoother = AmgSmoother::automatic;
  /// How many sweeps run on each side of the coarse correction, from 2 to 8. With 0 the solver chooses.
  int sweeps = 0;

  friend bool operator==(const AmgOptions& a, const AmgOptions& b) {
    return a.block_size == b.block_size && a.near_null == b.near_null && a.coordinates == b.coordinates &&
           a.coarsening == b.coarsening && a.smoother == b.smoother && a.sweeps == b.sweeps;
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
  /// If set, this computes z = M⁻¹r in place of `preconditioner`. For CG, M must be symmetric and definite.
  VectorFunction custom_preconditioner{};
  /// A solve has converged once ‖b − Ax‖ ≤ max(rtol·‖b‖, atol).
  double rtol = 1e-8;
  double atol = 0;
  std::int64_t max_iterations = 10000;
  /// The Jacobi method's weight.
  double relaxation = 1;
  /// GMRES restarts after so many iterations.
  std::int64_t restart = 30;
  Precision precision = Precision::mixed;
  /// Asks for the same bits on the CPU and on every GPU.
  bool reproducible = false;
  int chebyshev_degree = 3;
  AmgOptions amg{};

  /// `device`, `mode`, `check_every` and `spmv` are fixed when a solver is made.
  Device device{};
  Mode mode = Mode::loop;
  /// The iterations between two looks by the host, in `replay` and `stream`. With 0 the solver chooses.
  int check_every = 0;
  Spmv spmv = Spmv::automatic;

  /// The solver throws OutOfMemory rather than hold more.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();

  /// With 1 to 3, the guess is extrapolated, to that order, from this solver's last solutions.
  int extrapolation = 0;

  /// Marks the blocks for `schur`, with 1 in the rows of the second block, such as pressures, and 0 in the
  /// others. If it is null, the blocks are found from the matrix.
  std::shared_ptr<const std::vector<double>> schur_blocks{};

  GRAPHSOLVE_LAYOUT_TAG static Options parse(const std::string& yaml);
  GRAPHSOLVE_LAYOUT_TAG static Options load(const std::string& path);
};

}  // namespace graphsolve
