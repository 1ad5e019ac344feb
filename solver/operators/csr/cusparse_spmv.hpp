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

  void enqueue(void* stream, const double* x, double* y) const;

 private:
  using Vector = Handle<cusparseDnVecDescr_t, cusparseDestroyDnVec>;

  Vector describe(double* values) const;

  Count size_;
  cusparseSpMVAlg_t algorithm_;
  Handle<cusparseHandle_t, cusparseDestroy> library_;
  Handle<cusparseConstSpMatDescr_t, cusparseDestroySpMat> matrix_;
  Buffer<std::byte> workspace_;
};

}  // namespace graphsolve
