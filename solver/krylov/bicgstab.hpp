#pragma once

#include "solver/krylov/bicgstab_kernels.hpp"
#include "solver/krylov/iterative_method.hpp"

namespace graphsolve {

/// Right-preconditioned BiCGSTAB, for any square A. After a breakdown it starts afresh from the present x.
class Bicgstab final : public IterativeMethod {
 public:
  explicit Bicgstab(Executor& executor);

  void fit(const Layout& space) override;

 private:
  void record_run(Recorder& rec, const Iteration& it) const override;

  Buffer<double> shadow_, p_, v_, y_;
  Buffer<BicgstabScalars> scalars_;
};

}  // namespace graphsolve
