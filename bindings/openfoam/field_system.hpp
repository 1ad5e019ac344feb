#pragma once

#include <graphsolve/solver.hpp>

#include "ldu_rows.hpp"

namespace graphsolve::foam {

/// The pattern, hierarchy and graph of one field's equation, which last from step to step. Every function is
/// collective.
class FieldSystem {
 public:
  /// `config` names a YAML file, or is empty.
  FieldSystem(const LduSystem& system, Foam::direction component, const std::string& config);

  /// Takes the new values. Returns false if the mesh or the kind of matrix has changed, which needs a new one.
  bool follow(const LduSystem& system, Foam::direction component);

  /// Adds to x what brings the 2-norm of its residual down to `target`.
  SolveResult correct(Foam::scalarField& x, const Foam::scalarField& residual, double target,
                      std::int64_t most_iterations);

  const Solver& solver() const { return solver_; }

 private:
  LduRows rows_;
  bool is_symmetric_;
  Solver solver_;
  std::vector<double> scaled_residual_, correction_;
};

}  // namespace graphsolve::foam
