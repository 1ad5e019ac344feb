#include "own_rows.hpp"

#include <algorithm>
#include <span>

#include "calls.hpp"

namespace graphsolve::petsc {
namespace {

bool derives_from(Mat matrix, MatType type) {
  PetscBool derives = PETSC_FALSE;
  check(PetscObjectBaseTypeCompare(object_of(matrix), type, &derives));
  return derives == PETSC_TRUE;
}

void require_square(Mat matrix) {
  PetscLayout rows = nullptr;
  PetscLayout columns = nullptr;
  PetscBool are_alike = PETSC_FALSE;
  check(MatGetLayouts(matrix, &rows, &columns));
  check(PetscLayoutCompare(rows, columns, &are_alike));
  if (are_alike == PETSC_FALSE)
    throw InputError("the matrix must be square, with its rows and columns split alike over the ranks");
}

void renumber(std::vector<PetscInt>& columns, IS numbering) {
  const PetscInt* numbers = nullptr;
  check(ISGetIndices(numbering, &numbers));
  for (PetscInt& column : columns) column = numbers[column];
  check(ISRestoreIndices(numbering, &numbers));
}

}  // namespace

OwnRows::~OwnRows() {
  static_cast<void>(MatDestroy(&joined_));
  static_cast<void>(ISDestroy(&whole_columns_));
}

void OwnRows::lend(Mat matrix, Place place, bool is_unchanged, const Use& use) {
  require_square(matrix);
  Mat converted = nullptr;
  const AtExit destroy_converted([&] { return MatDestroy(&converted); });
  if (!derives_from(matrix, MATSEQAIJ) && !derives_from(matrix, MATMPIAIJ)) {
    check(MatConvert(matrix, MATAIJ, MAT_INITIAL_MATRIX, &converted));
    // A conversion may leave out zeros, so new values can change the pattern.
    is_unchanged = false;
  }
  Mat rows = sequential_rows(converted != nullptr ? converted : matrix, place, is_unchanged);
  const bool has_new_pattern = !is_unchanged && take_pattern(rows, PetscObjectComm(object_of(matrix)));
  lend_values(rows, place, [&](const double* values) {
    use({std::ssize(offsets_) - 1, offsets_, columns_, values}, has_new_pattern);
  });
}

Mat OwnRows::sequential_rows(Mat aij, Place place, bool is_unchanged) {
  if (!is_unchanged) {
    check(MatDestroy(&joined_));
    check(ISDestroy(&whole_columns_));
  }
  if (derives_from(aij, MATSEQAIJ)) return aij;
  const MatReuse reuse = is_unchanged ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX;
  if (place == Place::gpu) {
    check(MatMPIAIJGetLocalMatMerge(aij, reuse, is_unchanged ? nullptr : &whole_columns_, &joined_));
  } else {
    check(MatMPIAIJGetLocalMat(aij, reuse, &joined_));
  }
  return joined_;
}

bool OwnRows::take_pattern(Mat rows, MPI_Comm comm) {
  PetscInt count = 0;
  const PetscInt* offsets = nullptr;
  const PetscInt* columns = nullptr;
  PetscBool is_done = PETSC_FALSE;
  check(MatGetRowIJ(rows, 0, PETSC_FALSE, PETSC_FALSE, &count, &offsets, &columns, &is_done));
  if (is_done == PETSC_FALSE)
    throw InputError("PETSc does not give the rows of this matrix; use -mat_type aij");
  const AtExit restore(
      [&] { return MatRestoreRowIJ(rows, 0, PETSC_FALSE, PETSC_FALSE, &count, &offsets, &columns, &is_done); });

  std::vector<PetscInt> new_columns(columns, columns + offsets[count]);
  if (whole_columns_ != nullptr) renumber(new_columns, whole_columns_);
  const bool is_new = !std::ranges::equal(offsets_, std::span(offsets, count + 1)) || columns_ != new_columns;
  if (is_new) {
    offsets_.assign(offsets, offsets + count + 1);
    columns_ = std::move(new_columns);
  }
  return on_any_rank(is_new, comm);
}

}  // namespace graphsolve::petsc
