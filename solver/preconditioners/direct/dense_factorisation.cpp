#include <cublas_v2.h>
#include <cusolverDn.h>
#include <fmt/format.h>

#include "graphs/cuda/cuda_executor.hpp"
#include "graphs/cuda/handle_pool.hpp"
#include "graphs/cuda/shared_library.hpp"
#include "solver/preconditioners/direct/dense_kernels.hpp"
#include "solver/preconditioners/direct/factorisation.hpp"

namespace graphsolve {
namespace {

const SharedLibrary& blas() {
  static const SharedLibrary library("cublas", CUBLAS_VER_MAJOR);
  return library;
}

const SharedLibrary& lapack() {
  static const SharedLibrary library("cusolver", CUSOLVER_VER_MAJOR);
  return library;
}

class DenseFactorisation final : public Factorisation {
 public:
  DenseFactorisation(Executor& executor, Index rows)
      : rows_(rows),
        factors_(executor, Count{rows} * rows),
        inverse_(executor, factors_.size()),
        half_way_(executor, rows),
        exchanges_(executor, rows + 1),
        unknowns_(executor, rows) {
    const DeviceScope scope(dynamic_cast<const CudaExecutor&>(executor).ordinal());
    solver_ = std::static_pointer_cast<cusolverDnContext>(borrow_handle("cuSOLVER", [] {
      cusolverDnHandle_t made = nullptr;
      GS_CALL(lapack(), cusolverDnCreate, &made);
      return made;
    }));
    products_ = std::static_pointer_cast<cublasContext>(borrow_handle("cuBLAS", [] {
      cublasHandle_t made = nullptr;
      GS_CALL(blas(), cublasCreate_v2, &made);
      return made;
    }));
    int size = 0;
    GS_CALL(lapack(), cusolverDnDgetrf_bufferSize, solver_.get(), rows, panel_at(0).width, factors_.data(),
            rows, &size);
    // Without a workspace of ours, cuBLAS would allocate inside the graph, which a loop does not allow.
    workspace_ = Buffer<double>(executor, std::max(size, 1 << 17));
  }

  void record_factorise(Recorder& rec, const ScaledMatrix& matrix) const override {
    const SquareArray factors{factors_.data(), rows_};
    const SquareArray inverse{inverse_.data(), rows_};
    rec.run({rows_, rows_}, FillDiagonalMatrix{factors, 0});
    rec.run(rows_, SpreadEntries{matrix, factors});
    for (Index first = 0; first < rows_; first += panel_width) {
      const Panel panel = panel_at(first);
      rec.costly_call("cuSOLVER LU", [this, panel](void* stream) { factorise(stream, panel); });
      rec.run(rows_, ExchangeBesidePanel{factors, {exchanges_.data(), rows_}, panel});
      if (panel.end() < rows_)
        rec.costly_call("cuBLAS elimination", [this, panel](void* stream) { eliminate(stream, panel); });
    }
    rec.run(rows_, SettlePivots{factors, {exchanges_.data(), rows_}, unknowns_.data()});
    for (const bool is_lower : {true, false}) {
      rec.run({rows_, rows_}, FillDiagonalMatrix{inverse, 1});
      rec.costly_call("cuBLAS triangular solve", [this, is_lower](void* stream) { invert(stream, is_lower); });
      rec.run({rows_, rows_}, CopyTriangle{inverse, factors, is_lower});
    }
  }

  void record_solve(Recorder& rec, View<const double> b, View<double> x) const override {
    const SquareArray factors{factors_.data(), rows_};
    rec.run(rows_, MultiplyByTriangle{factors, b.data, half_way_.data(), nullptr});
    rec.run(rows_, MultiplyByTriangle{factors, half_way_.data(), x.data, unknowns_.data()});
  }

 private:
  static constexpr double one = 1;
  static constexpr double minus_one = -1;

  Panel panel_at(Index first) const { return {first, std::min(panel_width, rows_ - first)}; }

  /// The entry in this row and column, as the library counts them.
  double* at(Index row, Index column) const { return factors_.data() + Count{column} * rows_ + row; }

  cublasHandle_t products_on(void* stream) const {
    GS_CALL(blas(), cublasSetStream_v2, products_.get(), static_cast<cudaStream_t>(stream));
    GS_CALL(blas(), cublasSetWorkspace_v2, products_.get(), workspace_.data(), workspace_.bytes());
    return products_.get();
  }

  void factorise(void* stream, Panel panel) const {
    GS_CALL(lapack(), cusolverDnSetStream, solver_.get(), static_cast<cudaStream_t>(stream));
    GS_CALL(lapack(), cusolverDnDgetrf, solver_.get(), rows_ - panel.first, panel.width,
            at(panel.first, panel.first), rows_, workspace_.data(), exchanges_.data() + panel.first,
            exchanges_.data() + rows_);
  }

  /// U₁₂ = L₁₁⁻¹·A₁₂, and A₂₂ −= L₂₁·U₁₂.
  void eliminate(void* stream, Panel panel) const {
    cublasHandle_t handle = products_on(stream);
    const Index rest = rows_ - panel.end();
    double* const beside = at(panel.first, panel.end());
    GS_CALL(blas(), cublasDtrsm_v2, handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
            CUBLAS_DIAG_UNIT, panel.width, rest, &one, at(panel.first, panel.first), rows_, beside, rows_);
    GS_CALL(blas(), cublasDgemm_v2, handle, CUBLAS_OP_N, CUBLAS_OP_N, rest, rest, panel.width, &minus_one,
            at(panel.end(), panel.first), rows_, beside, rows_, &one, at(panel.end(), panel.end()), rows_);
  }

  /// Our lower triangle is the library's upper one.
  void invert(void* stream, bool is_lower) const {
    GS_CALL(blas(), cublasDtrsm_v2, products_on(stream), CUBLAS_SIDE_LEFT,
            is_lower ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
            is_lower ? CUBLAS_DIAG_NON_UNIT : CUBLAS_DIAG_UNIT, rows_, rows_, &one, factors_.data(), rows_,
            inverse_.data(), rows_);
  }

  Index rows_;
  Buffer<double> factors_, inverse_, half_way_, workspace_;
  /// The library's status follows the exchanges.
  Buffer<int> exchanges_;
  Buffer<Index> unknowns_;
  std::shared_ptr<cusolverDnContext> solver_;
  std::shared_ptr<cublasContext> products_;
};

}  // namespace

bool can_load_dense_factorisation() { return blas().is_loaded() && lapack().is_loaded(); }

std::unique_ptr<Factorisation> make_dense_factorisation(Executor& executor, Index rows) {
  if (!can_load_dense_factorisation()) {
    throw MachineError(
        fmt::format("direct needs {} and {} on a GPU, which cannot be loaded; install them, or use "
                    "preconditioner auto",
                    lapack().name(), blas().name()));
  }
  return std::make_unique<DenseFactorisation>(executor, rows);
}

}  // namespace graphsolve
