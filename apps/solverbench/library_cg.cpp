#include "apps/solverbench/library_cg.hpp"

#include <cublas_v2.h>
#include <fmt/format.h>

#include "apps/solverbench/bench_kernels.hpp"
#include "graphs/cuda/cuda_executor.hpp"
#include "solver/operators/csr/cusparse_spmv.hpp"

namespace graphsolve::bench {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw MachineError(fmt::format("cuBLAS failed: {}", cublasGetStatusString(status)));
}

class LibraryCg {
 public:
  LibraryCg(Executor& gpu, const CsrOperator& a, const Workbench& vectors, bool scalars_on_device)
      : n_(static_cast<int>(a.size())),
        on_device_(scalars_on_device),
        b_(vectors.b().data),
        x_(vectors.x().data),
        spmv_(gpu, a.view(), CUSPARSE_SPMV_ALG_DEFAULT),
        r_(gpu, n_),
        p_(gpu, n_),
        q_(gpu, n_),
        workspace_(gpu, Count{32} << 20),
        device_scalars_(gpu, std::span(&host_scalars_, 1)) {
    cublasHandle_t blas = nullptr;
    check(cublasCreate(&blas));
    blas_.reset(blas);
    check(cublasSetStream(blas, dynamic_cast<CudaExecutor&>(gpu).stream()));
    check(cublasSetWorkspace(blas, workspace_.data(), workspace_.bytes()));
    check(cublasSetPointerMode(blas, on_device_ ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
    check(cublasDdot(blas, n_, b_, 1, b_, 1, &scalars()->rho));
    initial_rho_ = rho();
  }

  Program record(int iterations) {
    Recorder rec;
    BaselineScalars* s = scalars();
    rec.call("start", [this, s](void*) {
      check(cublasDcopy(blas_.get(), n_, b_, 1, r_.data(), 1));
      check(cublasDcopy(blas_.get(), n_, b_, 1, p_.data(), 1));
      check(cublasDdot(blas_.get(), n_, r_.data(), 1, r_.data(), 1, &s->rho));
    });
    for (int k = 0; k < iterations; ++k) {
      rec.call("q = Ap", [this, s](void* stream) {
        spmv_.enqueue(stream, p_.data(), q_.data());
        check(cublasDdot(blas_.get(), n_, p_.data(), 1, q_.data(), 1, &s->curvature));
      });
      update(rec, {s, true});
      rec.call("x and r", [this, s](void*) {
        check(cublasDaxpy(blas_.get(), n_, &s->alpha, p_.data(), 1, x_, 1));
        check(cublasDaxpy(blas_.get(), n_, &s->minus_alpha, q_.data(), 1, r_.data(), 1));
        check(cublasDdot(blas_.get(), n_, r_.data(), 1, r_.data(), 1, &s->next_rho));
      });
      update(rec, {s, false});
      rec.call("p = r + βp", [this, s](void*) {
        check(cublasDscal(blas_.get(), n_, &s->beta, p_.data(), 1));
        check(cublasDaxpy(blas_.get(), n_, &s->one, r_.data(), 1, p_.data(), 1));
      });
    }
    return rec.finish();
  }

  double relative_residual() const { return std::sqrt(rho() / initial_rho_); }

 private:
  BaselineScalars* scalars() { return on_device_ ? device_scalars_.data() : &host_scalars_; }
  double rho() const { return on_device_ ? device_scalars_.download().front().rho : host_scalars_.rho; }

  void update(Recorder& rec, const UpdateBaselineScalar& kernel) const {
    if (on_device_) {
      rec.run(kernel);
    } else {
      rec.call("scalars on the host", [kernel](void*) { kernel(); });
    }
  }

  int n_;
  bool on_device_;
  const double* b_;
  double* x_;
  CusparseSpmv spmv_;
  Buffer<double> r_, p_, q_;
  Buffer<std::byte> workspace_;
  BaselineScalars host_scalars_{0, 0, 0, 0, 0, 0, 1};
  Buffer<BaselineScalars> device_scalars_;
  Handle<cublasHandle_t, cublasDestroy> blas_;
  double initial_rho_ = 0;
};

}  // namespace

BaselineRun time_library_cg(Executor& gpu, const CsrOperator& a, const Workbench& vectors, int iterations,
                            bool in_graph) {
  LibraryCg cg(gpu, a, vectors, in_graph);
  const auto runner = gpu.make_runner({in_graph ? Mode::loop : Mode::stream});
  runner->load(cg.record(iterations));
  const double milliseconds = vectors.time([&] { runner->run(); });
  return {milliseconds, cg.relative_residual()};
}

}  // namespace graphsolve::bench
