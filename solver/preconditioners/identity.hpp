#pragma once

#include "solver/krylov/preconditioner.hpp"

namespace graphsolve {

class IdentityPreconditioner final : public Preconditioner {
 public:
  using Preconditioner::Preconditioner;

  void record_refresh(Recorder& /*rec*/, Verdict* /*verdict*/) const override {}
  Preconditioned record_fused(Recorder& /*rec*/, View<const double> r, double* /*rho*/) const override {
    return r.data;
  }
  static double bytes(const SystemShape& /*shape*/, const Options& /*options*/) { return 0; }

 private:
  void make_plan(const Options& /*options*/) override {}
};

}  // namespace graphsolve
