#pragma once

#include <array>
#include <string_view>

#include "graphs/core/executor.hpp"
#include "graphsolve/options.hpp"
#include "solver/krylov/stopping.hpp"

// Each list of names is in the order of its enumerators.
namespace graphsolve {

inline constexpr auto method_names =
    std::to_array<std::string_view>({"auto", "jacobi", "cg", "multigrid", "bicgstab", "gmres"});

inline constexpr auto preconditioner_names =
    std::to_array<std::string_view>({"auto", "none", "jacobi", "multigrid", "chebyshev", "amg", "ilu0"});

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
  VectorFunction custom_preconditioner{};
  Count restart = 30;
  int chebyshev_degree = 3;
  AmgOptions amg{};
  bool reproducible = false;
};

inline constexpr Count longest_restart = 1000;
inline constexpr int highest_chebyshev_degree = 50;

inline bool takes_preconditioner(Method method) {
  return method != Method::jacobi && method != Method::multigrid;
}

inline bool needs_entries(const SolverOptions& options) {
  return options.preconditioner == PreconditionerKind::amg ||
         options.preconditioner == PreconditionerKind::ilu0;
}

/// Throws InputError for options that contradict each other.
SolverOptions solver_options_of(const Options& options);

struct ExecutionOptions {
  Device device{};
  RunOptions run{};
  /// Of b and x.
  MemoryKind memory = MemoryKind::device;
  Spmv spmv = Spmv::automatic;

  bool operator==(const ExecutionOptions&) const = default;
};

}  // namespace graphsolve
