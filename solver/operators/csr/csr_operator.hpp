#pragma once

#include "solver/operators/csr/csr_import.hpp"
#include "solver/operators/linear_operator.hpp"
#include "solver/linalg/matrix_traits.hpp"
#include "solver/linalg/sparse_matrix.hpp"

namespace graphsolve {

/// What `Spmv::automatic` means for these row lengths. Both choices repeat bit for bit.
Spmv choose_spmv(Count rows, Count nonzeros, Count longest_row);

/// A square sparse matrix in an executor's memory.
class CsrOperator {
 public:
  CsrOperator(Executor& executor, const CsrArrays& arrays, Spmv spmv = Spmv::automatic);
  CsrOperator(Executor& executor, const SparseMatrix& matrix, bool constant_null_space = false,
            Spmv spmv = Spmv::automatic);
  /// Borrows the rows of `original` in another order. They are not checked again, and traits name the
  /// original's rows.
  CsrOperator(const CsrOperator& original, const CsrRows& reordered);

  /// For the same pattern; bad values change nothing. True if that made a new operator, which programs recorded
  /// for the old one do not see.
  bool set_values(ArrayRef<const double> values);

  /// With `reproducible`, always our own kernel.
  const LinearOperator& linear_operator(bool reproducible = false) const {
    return operators_.library && !reproducible ? *operators_.library : *operators_.fused;
  }
  CsrRows rows() const { return pattern_.with(values_.data()); }
  /// The same for preconditioners, in which the few rows that are far longer than the rest appear empty.
  CsrView<double> sparse_rows() const;
  bool has_dense_rows() const { return longest_row_ > sparse_rows().longest; }
  bool has_short_rows() const { return choose_spmv(size(), nonzeros(), longest_row_) == Spmv::fused; }
  /// Of the present values. The first call after a change looks at them.
  const MatrixTraits& traits() const;
  Count size() const { return pattern_.rows; }
  Count nonzeros() const { return pattern_.nonzeros; }
  /// Never `automatic`.
  Spmv spmv() const { return spmv_; }

 private:
  struct Operators {
    std::unique_ptr<LinearOperator> fused, library{};
  };

  bool is_singular(const CsrFindings& found) const;
  Operators make_operators(const double* values, bool singular) const;

  Executor& executor_;
  const CsrOperator* original_ = nullptr;
  CsrPattern pattern_;
  Imported<double> values_;
  NullSpace null_space_;
  Spmv spmv_ = Spmv::fused;
  Count longest_row_ = 0;
  mutable std::optional<MatrixTraits> traits_;
  Operators operators_;
};

}  // namespace graphsolve
