#pragma once

#include "graphs/core/buffer.hpp"
#include "solver/linalg/csr_rows.hpp"
#include "solver/linalg/linear_operator.hpp"
#include "solver/linalg/sparse_matrix.hpp"

namespace graphsolve {

/// Which kernel multiplies by a CSR matrix on a GPU. The CPU always uses `fused`.
enum class Spmv { automatic, fused, cusparse };

/// What `automatic` means for these row lengths. Both choices repeat bit for bit.
Spmv choose_spmv(Count rows, Count nonzeros, Count longest_row);

/// A square sparse matrix in an executor's memory.
class CsrMatrix {
 public:
  CsrMatrix(Executor& executor, const SparseMatrix& matrix, bool constant_null_space = false,
            Spmv spmv = Spmv::automatic);

  const LinearOperator& linear_operator() const { return *operator_; }
  CsrRows rows() const { return {offsets_.data(), columns_.data(), values_.data()}; }
  Count size() const { return offsets_.size() - 1; }
  Count nonzeros() const { return values_.size(); }
  /// Never `automatic`.
  Spmv spmv() const { return spmv_; }

 private:
  Buffer<Index> offsets_;
  Buffer<Index> columns_;
  Buffer<double> values_;
  Spmv spmv_ = Spmv::fused;
  std::unique_ptr<LinearOperator> operator_;
};

}  // namespace graphsolve
