#pragma once

#include <array>
#include <string_view>

#include "graphs/core/executor.hpp"
#include "solver/iterative/stopping.hpp"
#include "solver/linalg/csr_matrix.hpp"
#include "solver/multigrid/precision.hpp"

// Each list of names is in the order of its enumerators.
namespace graphsolve {

enum class Method { automatic, jacobi, cg, multigrid };
inline constexpr auto method_names = std::to_array<std::string_view>({"auto", "jacobi", "cg", "multigrid"});

enum class PreconditionerKind { automatic, none, jacobi, multigrid };
inline constexpr auto preconditioner_names =
    std::to_array<std::string_view>({"auto", "none", "jacobi", "multigrid"});

inline constexpr auto precision_names = std::to_array<std::string_view>({"mixed", "double"});
inline constexpr auto mode_names = std::to_array<std::string_view>({"loop", "replay", "stream"});
inline constexpr auto spmv_names = std::to_array<std::string_view>({"auto", "fused", "cusparse"});

template <class Enum, std::size_t N>
std::string_view name_in(const std::array<std::string_view, N>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

struct SolverOptions {
  Method method = Method::automatic;
  PreconditionerKind preconditioner = PreconditionerKind::automatic;
  StoppingCriteria stopping{};
  double relaxation = 1;
  Precision precision = Precision::mixed;

  bool operator==(const SolverOptions&) const = default;
};

enum class DeviceKind { automatic, gpu, cpu };

struct ExecutionOptions {
  DeviceKind device = DeviceKind::automatic;
  int gpu = 0;
  RunOptions run{};
  /// 0 takes OpenMP's default.
  int threads = 0;
  Spmv spmv = Spmv::automatic;

  bool operator==(const ExecutionOptions&) const = default;
};

}  // namespace graphsolve
