#pragma once

#include "solver/preconditioners/amg/character.hpp"
#include "solver/preconditioners/amg/lanczos.hpp"
#include "solver/preconditioners/amg/recipe.hpp"

namespace graphsolve {

/// Fits AMG to a matrix. Its entries suggest a recipe. Where they leave a doubt, a few Lanczos steps try the
/// hierarchy, and each remedy stays only if it helps.
class RecipeSearch {
 public:
  /// The hierarchy that is being fitted.
  struct Cycle {
    std::function<void(const Recipe&)> build;
    std::function<void(const Smoothing&)> set_smoothing;
    Lanczos::Apply apply;
  };

  RecipeSearch(const CsrOperator& a, const MatrixTraits& traits, const AmgOptions& options, Cycle cycle);

  /// Both leave the hierarchy built. The first goes by the options alone.
  void follow_options();
  void adapt();

  /// What was found in the matrix and what was done about it, as clauses.
  const std::vector<std::string>& findings() const { return findings_; }

 private:
  void adapt_to_flow();
  void adapt_to_symmetric();
  /// Tries a matrix that looks like elasticity as a scalar one. If that is quick, its hierarchy stays built.
  bool is_quick_as_scalar();
  void seek_remedies();
  void take_as_elasticity(Index block);
  void find_mode();
  void try_wider_prolongator();
  void choose_sweeps();
  /// Keeps the change if it multiplies the lowest eigenvalue by `least_gain`.
  bool try_change(double least_gain, const std::function<void(Recipe&)>& change);

  void build();
  Smoothing smoothing_with(int sweeps) const;
  bool is_quick() const;
  Lanczos probe(int steps, double lowest_in_start = -1, Lanczos::Basis basis = Lanczos::Basis::dropped) const;
  Buffer<double> relaxed_mode() const;
  NearNullSpace as_mode(Buffer<double> vector) const;

  const CsrOperator& a_;
  const MatrixTraits& traits_;
  const AmgOptions& options_;
  Cycle cycle_;
  Recipe recipe_;
  Signs signs_;
  /// These describe the present hierarchy, once a remedy is sought.
  double lowest_ = 1;
  double iterations_ = 0;
  std::vector<std::string> findings_;
};

}  // namespace graphsolve
