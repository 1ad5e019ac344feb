#include "solver/operators/csr/cusparse_spmv.hpp"

#include <fmt/format.h>

#include "graphs/cuda/cuda_executor.hpp"

namespace graphsolve {
namespace {

constexpr double one = 1;
constexpr double zero = 0;
constexpr cusparseOperation_t as_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

void check(cusparseStatus_t status, const char* call) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw MachineError(fmt::format("{} failed: {}", call, cusparseGetErrorString(status)));
  }
}

}  // namespace

CusparseSpmv::CusparseSpmv(Executor& executor, const CsrView<double>& rows, cusparseSpMVAlg_t algorithm)
    : size_(rows.rows), algorithm_(algorithm) {
  const auto& gpu = dynamic_cast<const CudaExecutor&>(executor);
  const DeviceScope scope(gpu.ordinal());
  cusparseHandle_t library = nullptr;
  check(cusparseCreate(&library), "cusparseCreate");
  library_.reset(library);
  check(cusparseSetStream(library, gpu.stream()), "cusparseSetStream");

  cusparseConstSpMatDescr_t matrix = nullptr;
  check(cusparseCreateConstCsr(&matrix, size_, size_, rows.nonzeros, rows.offsets, rows.columns, rows.values,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F),
        "cusparseCreateConstCsr");
  matrix_.reset(matrix);

  // Preprocessing looks only at the pattern, but wants two vectors.
  const Buffer<double> placeholders(executor, 2 * size_);
  const Vector x = describe(placeholders.data());
  const Vector y = describe(placeholders.data() + size_);
  std::size_t bytes = 0;
  check(cusparseSpMV_bufferSize(library, as_is, &one, matrix, x.get(), &zero, y.get(), CUDA_R_64F, algorithm,
                                &bytes),
        "cusparseSpMV_bufferSize");
  workspace_ = Buffer<std::byte>(executor, static_cast<Count>(bytes));
  check(cusparseSpMV_preprocess(library, as_is, &one, matrix, x.get(), &zero, y.get(), CUDA_R_64F, algorithm,
                                workspace_.data()),
        "cusparseSpMV_preprocess");
  executor.synchronize();
}

void CusparseSpmv::enqueue(void* stream, const double* x, double* y) const {
  check(cusparseSetStream(library_.get(), static_cast<cudaStream_t>(stream)), "cusparseSetStream");
  const Vector input = describe(const_cast<double*>(x));  // Only read.
  const Vector output = describe(y);
  check(cusparseSpMV(library_.get(), as_is, &one, matrix_.get(), input.get(), &zero, output.get(), CUDA_R_64F,
                     algorithm_, workspace_.data()),
        "cusparseSpMV");
}

CusparseSpmv::Vector CusparseSpmv::describe(double* values) const {
  cusparseDnVecDescr_t vector = nullptr;
  check(cusparseCreateDnVec(&vector, size_, values, CUDA_R_64F), "cusparseCreateDnVec");
  return Vector(vector);
}

}  // namespace graphsolve
