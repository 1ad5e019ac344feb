#pragma once

#include <cusparse.h>

#include "graphs/core/buffer.hpp"
#include "graphs/cuda/handles.hpp"
#include "solver/linalg/csr_view.hpp"

namespace graphsolve {

/// y = Ax by cuSPARSE, prepared so that it can be captured. The executor must be a GPU's.
class CusparseSpmv {
 public:
  CusparseSpmv(Executor& executor, const CsrView<double>& rows, cusparseSpMVAlg_t algorithm);

  /// Asking loads the library if need be.
  static bool is_available();

  void enqueue(void* stream, const double* x, double* y) const;

 private:
  static cusparseStatus_t destroy_library(cusparseHandle_t library);
  static cusparseStatus_t destroy_matrix(cusparseConstSpMatDescr_t matrix);
  static cusparseStatus_t destroy_vector(cusparseDnVecDescr_t vector);
  using Vector = Handle<cusparseDnVecDescr_t, destroy_vector>;

  Vector describe(double* values) const;

  Count size_;
  cusparseSpMVAlg_t algorithm_;
  Handle<cusparseHandle_t, destroy_library> library_;
  Handle<cusparseConstSpMatDescr_t, destroy_matrix> matrix_;
  Buffer<std::byte> workspace_;
};

}  // namespace graphsolve
