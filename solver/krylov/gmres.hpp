#pragma once

#include "solver/krylov/gmres_kernels.hpp"
#include "solver/krylov/iterative_method.hpp"

namespace graphsolve {

/// Restarted, right-preconditioned GMRES. It keeps M⁻¹ times each basis vector, so M may vary from one
/// iteration to the next, as an FP32 cycle does.
class Gmres final : public IterativeMethod {
 public:
  Gmres(Executor& executor, Index restart);

  void fit(const Layout& space) override;

 private:
  void record_run(Recorder& rec, const Iteration& it) const override;
  Index columns() const { return static_cast<Index>(std::min<Count>(restart_, size())); }

  Index restart_;
  Buffer<double> y_, v_, z_, hessenberg_;
  Buffer<GmresCycle> cycle_;
  Buffer<Flag> passes_;
};

}  // namespace graphsolve
