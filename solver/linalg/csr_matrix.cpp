#include "solver/linalg/csr_matrix.hpp"

#include <fmt/format.h>

#include "solver/linalg/row_operator.hpp"

#if GRAPHSOLVE_CUDA
#include "solver/linalg/cusparse_operator.hpp"
#endif

namespace graphsolve {
namespace {

std::vector<Index> narrowed_offsets(const SparseMatrix& matrix) {
  if (matrix.rows != matrix.column_count || matrix.rows == 0) {
    throw InputError(fmt::format("the matrix is {} x {}; it must be square and not empty", matrix.rows,
                                 matrix.column_count));
  }
  if (matrix.nonzeros() > max_kernel_cells) {
    throw InputError(
        fmt::format("the matrix has {} nonzeros; at most {} are allowed", matrix.nonzeros(), max_kernel_cells));
  }
  return {matrix.offsets.begin(), matrix.offsets.end()};
}

}  // namespace

Spmv choose_spmv(Count rows, Count nonzeros, Count longest_row) {
  // One thread a row loses once a warp's rows no longer share cache lines, or one row holds up the rest.
  // Small matrices tolerate longer rows, because cuSPARSE costs them three more launches.
  const bool long_rows = nonzeros > (rows > 32'768 ? 22 : 80) * rows;
  const bool straggler = longest_row > std::max<Count>(128, nonzeros / 20'000);
  return long_rows || straggler ? Spmv::cusparse : Spmv::fused;
}

CsrMatrix::CsrMatrix(Executor& executor, const SparseMatrix& matrix, bool constant_null_space,
                     [[maybe_unused]] Spmv spmv)
    : offsets_(executor, narrowed_offsets(matrix)),
      columns_(executor, matrix.columns),
      values_(executor, matrix.values) {
#if GRAPHSOLVE_CUDA
  if (spmv == Spmv::automatic) spmv = choose_spmv(size(), nonzeros(), matrix.longest_row());
  if (spmv == Spmv::cusparse && executor.is_gpu() && nonzeros() > 0) {
    spmv_ = spmv;
    operator_ = make_cusparse_operator(executor, rows(), size(), nonzeros(), constant_null_space);
    return;
  }
#endif
  operator_ = std::make_unique<RowOperator<CsrRows>>(rows(), size(), constant_null_space);
}

}  // namespace graphsolve
