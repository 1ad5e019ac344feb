#pragma once

#include "solver/krylov/bicgstab_kernels.hpp"
#include "solver/krylov/iterative_method.hpp"

namespace graphsolve {

/// Right-preconditioned BiCGSTAB, for any square A. After a breakdown it starts afresh from the present x.
class Bicgstab final : public IterativeMethod {
 public:
  explicit Bicgstab(Executor& executor);

  void plan(const Layout& layout, const Options& options) override;
  static double bytes(const SystemShape& shape, const Options& options) {
    return IterativeMethod::bytes(shape, options) + vector_bytes(4, shape.rows);
  }

 private:
  void record_run(Recorder& rec, const Iteration& it) const override;

  Buffer<double> shadow_, p_, v_, y_;
  Buffer<BicgstabScalars> scalars_;
};

}  // namespace graphsolve
