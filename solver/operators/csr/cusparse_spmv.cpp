#include "solver/operators/csr/cusparse_spmv.hpp"

#include <fmt/format.h>

#include "graphs/cuda/cuda_executor.hpp"
#include "graphs/cuda/shared_library.hpp"

namespace graphsolve {
namespace {

constexpr double one = 1;
constexpr double zero = 0;
constexpr cusparseOperation_t as_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

struct Cusparse {
  template <class Function>
  Function* find(const char* name) {
    auto* function = library.find<Function>(name);
    is_complete = is_complete && function != nullptr;
    return function;
  }

  SharedLibrary library{"cusparse", CUSPARSE_VER_MAJOR};
  bool is_complete = true;
#define GS_FIND(function) find<decltype(function)>(#function)
  decltype(&cusparseGetErrorString) error_string = GS_FIND(cusparseGetErrorString);
  decltype(&cusparseCreate) create = GS_FIND(cusparseCreate);
  decltype(&cusparseDestroy) destroy = GS_FIND(cusparseDestroy);
  decltype(&cusparseSetStream) set_stream = GS_FIND(cusparseSetStream);
  decltype(&cusparseCreateConstCsr) create_matrix = GS_FIND(cusparseCreateConstCsr);
  decltype(&cusparseDestroySpMat) destroy_matrix = GS_FIND(cusparseDestroySpMat);
  decltype(&cusparseCreateDnVec) create_vector = GS_FIND(cusparseCreateDnVec);
  decltype(&cusparseDestroyDnVec) destroy_vector = GS_FIND(cusparseDestroyDnVec);
  decltype(&cusparseSpMV_bufferSize) workspace_size = GS_FIND(cusparseSpMV_bufferSize);
  decltype(&cusparseSpMV_preprocess) preprocess = GS_FIND(cusparseSpMV_preprocess);
  decltype(&cusparseSpMV) multiply = GS_FIND(cusparseSpMV);
#undef GS_FIND
};

const Cusparse& cusparse() {
  static const Cusparse loaded;
  return loaded;
}

void check(cusparseStatus_t status, const char* call) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw MachineError(fmt::format("{} failed: {}", call, cusparse().error_string(status)));
  }
}

}  // namespace

bool CusparseSpmv::is_available() { return cusparse().is_complete; }

cusparseStatus_t CusparseSpmv::destroy_library(cusparseHandle_t library) { return cusparse().destroy(library); }
cusparseStatus_t CusparseSpmv::destroy_matrix(cusparseConstSpMatDescr_t matrix) {
  return cusparse().destroy_matrix(matrix);
}
cusparseStatus_t CusparseSpmv::destroy_vector(cusparseDnVecDescr_t vector) {
  return cusparse().destroy_vector(vector);
}

CusparseSpmv::CusparseSpmv(Executor& executor, const CsrView<double>& rows, cusparseSpMVAlg_t algorithm)
    : size_(rows.rows), algorithm_(algorithm) {
  if (!is_available())
    throw MachineError(fmt::format("spmv: cusparse needs {}, which cannot be loaded; install it, or use fused",
                                   cusparse().library.name()));
  const auto& gpu = dynamic_cast<const CudaExecutor&>(executor);
  const DeviceScope scope(gpu.ordinal());
  cusparseHandle_t library = nullptr;
  check(cusparse().create(&library), "cusparseCreate");
  library_.reset(library);
  check(cusparse().set_stream(library, gpu.stream()), "cusparseSetStream");

  cusparseConstSpMatDescr_t matrix = nullptr;
  check(cusparse().create_matrix(&matrix, size_, size_, rows.nonzeros, rows.offsets, rows.columns, rows.values,
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F),
        "cusparseCreateConstCsr");
  matrix_.reset(matrix);

  // Preprocessing looks only at the pattern, but wants two vectors.
  const Buffer<double> placeholders(executor, 2 * size_);
  const Vector x = describe(placeholders.data());
  const Vector y = describe(placeholders.data() + size_);
  std::size_t bytes = 0;
  check(cusparse().workspace_size(library, as_is, &one, matrix, x.get(), &zero, y.get(), CUDA_R_64F, algorithm,
                                  &bytes),
        "cusparseSpMV_bufferSize");
  workspace_ = Buffer<std::byte>(executor, static_cast<Count>(bytes));
  check(cusparse().preprocess(library, as_is, &one, matrix, x.get(), &zero, y.get(), CUDA_R_64F, algorithm,
                              workspace_.data()),
        "cusparseSpMV_preprocess");
  executor.synchronize();
}

void CusparseSpmv::enqueue(void* stream, const double* x, double* y) const {
  check(cusparse().set_stream(library_.get(), static_cast<cudaStream_t>(stream)), "cusparseSetStream");
  const Vector input = describe(const_cast<double*>(x));  // Only read.
  const Vector output = describe(y);
  check(cusparse().multiply(library_.get(), as_is, &one, matrix_.get(), input.get(), &zero, output.get(),
                            CUDA_R_64F, algorithm_, workspace_.data()),
        "cusparseSpMV");
}

CusparseSpmv::Vector CusparseSpmv::describe(double* values) const {
  cusparseDnVecDescr_t vector = nullptr;
  check(cusparse().create_vector(&vector, size_, values, CUDA_R_64F), "cusparseCreateDnVec");
  return Vector(vector);
}

}  // namespace graphsolve
