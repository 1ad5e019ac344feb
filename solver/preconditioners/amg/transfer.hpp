#pragma once

#include "solver/linalg/sparse_algebra.hpp"
#include "solver/preconditioners/amg/transfer_kernels.hpp"

namespace graphsolve {

/// The vectors that a level's A nearly annihilates, and that coarse levels must represent.
struct NearNullSpace {
  /// Rows to a node.
  Index block = 1;
  Index vectors = 1;
  /// One vector after another. If empty, each is a constant in one component.
  Buffer<double> values{};
};

/// All that new values leave unchanged between one level and the next.
struct Transfer {
  Buffer<Index> aggregates;
  Index block = 1;
  Index vectors = 1;
  Buffer<double> tentative_values{};
  /// ω in P = (I − ωD⁻¹A)·T
  double damping = 0;
  /// Of P, R = Pᵀ, A·P and R·A·P.
  DeviceCsr p{}, r{}, ap{}, coarse{};

  Tentative tentative() const { return {aggregates.data(), block, vectors, tentative_values.data()}; }
};

/// Empty if coarsening stalls. Otherwise `near_null` becomes the coarse level's. `inverse_roots` is used up.
std::optional<Transfer> plan_transfer(Executor& executor, const CsrView<double>& a, View<double> inverse_roots,
                                      NearNullSpace& near_null);

}  // namespace graphsolve
