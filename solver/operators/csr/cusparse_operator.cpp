#include "solver/operators/csr/cusparse_operator.hpp"

#include "solver/operators/csr/cusparse_spmv.hpp"
#include "solver/operators/custom_operator.hpp"
#include "solver/operators/row_operator.hpp"

namespace graphsolve {
namespace {

class CusparseOperator final : public RowOperator<CsrRows> {
 public:
  CusparseOperator(Executor& executor, const CsrRows& rows, Count size, Count nonzeros,
                   bool constant_null_space)
      : RowOperator(rows, size, constant_null_space),
        // Unlike the default algorithm, this one repeats bit for bit.
        spmv_(executor, rows, size, nonzeros, CUSPARSE_SPMV_CSR_ALG2),
        input_(executor, size) {}

  void apply(Recorder& rec, View<const double> x, View<double> y) const override {
    rec.call("cuSPARSE SpMV", [this, x, y](void* stream) { spmv_.enqueue(stream, x.data, y.data); });
  }

  AnyProduct apply_dot(Recorder& rec, const AnyDirection& p, View<double> q, double* curvature) const override {
    return apply_dot_in_parts(rec, *this, p, input_.view(), q, curvature);
  }

 private:
  CusparseSpmv spmv_;
  Buffer<double> input_;
};

}  // namespace

std::unique_ptr<LinearOperator> make_cusparse_operator(Executor& executor, const CsrRows& rows, Count size,
                                                       Count nonzeros, bool constant_null_space) {
  return std::make_unique<CusparseOperator>(executor, rows, size, nonzeros, constant_null_space);
}

}  // namespace graphsolve
