#pragma once

#include <graphsolve/matrices.hpp>
#include <petscmat.h>

#include <functional>
#include <vector>

#include "arrays.hpp"

namespace graphsolve::petsc {

/// Reads this rank's rows of PETSc's matrices, and remembers the last pattern.
class OwnRows {
 public:
  /// Whether the pattern is new is the same on every rank.
  using Use = std::function<void(const CsrArrays& rows, bool has_new_pattern)>;

  OwnRows() = default;
  OwnRows(const OwnRows&) = delete;
  OwnRows& operator=(const OwnRows&) = delete;
  ~OwnRows();

  /// All ranks call this. The values are at `place`, and the pattern is on the host. `is_unchanged` is PETSc's
  /// word that this is the last matrix again, with its pattern.
  void lend(Mat matrix, Place place, bool is_unchanged, const Use& use);

 private:
  Mat sequential_rows(Mat aij, Place place, bool is_unchanged);
  bool take_pattern(Mat rows, MPI_Comm comm);

  /// The two blocks of an MPI matrix, side by side.
  Mat joined_ = nullptr;
  /// Joining on the GPU numbers the columns anew, and this holds their numbers in the whole matrix.
  IS whole_columns_ = nullptr;
  std::vector<PetscInt> offsets_, columns_;
};

}  // namespace graphsolve::petsc
