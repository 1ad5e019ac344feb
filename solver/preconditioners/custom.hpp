#pragma once

#include "solver/krylov/preconditioner.hpp"
#include "solver/operators/custom_operator.hpp"

namespace graphsolve {

/// A user's function preconditions. Keeping it up with the matrix is the user's business.
class CustomPreconditioner final : public Preconditioner {
 public:
  using Preconditioner::Preconditioner;

  void record_refresh(Recorder& /*rec*/, Verdict* /*verdict*/) const override {}
  Preconditioned record_fused(Recorder& rec, View<const double> r, double* rho) const override {
    record_call(rec, "the caller's preconditioner", apply_, r.data, z_.data());
    layout().dot(rec, r, z_.view(), rho);
    return z_.data();
  }
  static double bytes(const SystemShape& shape, const Options& /*options*/) {
    return vector_bytes(1, shape.rows);
  }

 private:
  void make_plan(const Options& options) override {
    layout().fit(executor(), z_);
    apply_ = options.custom_preconditioner;
  }

  VectorFunction apply_;
  Buffer<double> z_;
};

}  // namespace graphsolve
