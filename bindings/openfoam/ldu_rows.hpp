#pragma once

#include <graphsolve/matrices.hpp>
#include <lduMatrix.H>

#include <vector>

namespace graphsolve::foam {

static_assert(std::is_same_v<Foam::scalar, double>, "GraphSolve needs an OpenFOAM with WM_PRECISION_OPTION=DP");

/// OpenFOAM's solver holds the matrix together with the coefficients of its coupled patches.
using LduSystem = Foam::lduMatrix::solver;

/// This rank's rows of an lduMatrix, with its cyclic and processor patches, in compressed sparse rows. Every
/// function but `arrays` is collective.
class LduRows {
 public:
  /// Throws InputError, naming the patch, for a coupling of another kind.
  explicit LduRows(const LduSystem& system);

  /// Whether every rank still has the cells, faces and couplings from which this was made.
  bool fits(const LduSystem& system) const;
  /// Returns whether a value has changed on any rank.
  bool take_values(const LduSystem& system, Foam::direction component);

  CsrArrays arrays() const {
    return {static_cast<std::int64_t>(offsets_.size()) - 1, offsets_, columns_, values_};
  }

 private:
  std::vector<Foam::labelList> addressing_;
  std::vector<Foam::label> offsets_, columns_;
  std::vector<double> values_;
  /// Where each entry goes, in the order in which OpenFOAM's arrays are walked.
  std::vector<Foam::label> places_;
};

}  // namespace graphsolve::foam
