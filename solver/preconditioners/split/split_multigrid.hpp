#pragma once

#include "solver/preconditioners/split/hierarchy.hpp"

namespace graphsolve {

/// Whether geometric multigrid cannot take this operator, or would be slow on it because its diffusion has many
/// thin layers, drops or bubbles. The call may wait for the device. A reproducible choice counts every sharp
/// jump, because the layers that a rank sees depend on its box.
bool needs_split_multigrid(const StencilOperator& a, bool reproducible);

/// Multigrid whose coarse cells follow the coefficients: each block of cells is split into the parts that
/// strong links connect. The finest level stays a stencil, and a refresh builds all others anew.
class SplitMultigrid final : public Preconditioner {
 public:
  using Preconditioner::Preconditioner;

  void record_refresh(Recorder& rec, Verdict* /*verdict*/) const override { hierarchy_->record_refresh(rec); }
  AnyIntake intake() const override { return hierarchy_->intake(); }
  Preconditioned record_fused(Recorder& rec, View<const double> /*r*/, double* rho) const override {
    return hierarchy_->record_cycle(rec, rho, nullptr);
  }
  Preconditioned record_for_direction(Recorder& rec, View<const double> /*r*/,
                                      Recurrence* recurrence) const override {
    return hierarchy_->record_cycle(rec, &recurrence->rho, recurrence);
  }
  Gain gain() const override { return hierarchy_->gain(); }
  static double bytes(const SystemShape& shape, const Options& options);
  std::string findings() const override {
    return ", and this one is rough, so coarse cells follow its coefficients";
  }

 private:
  void make_plan(const Options& options) override;

  Precision precision_ = Precision::mixed;
  std::unique_ptr<SplitHierarchy> hierarchy_;
};

}  // namespace graphsolve
