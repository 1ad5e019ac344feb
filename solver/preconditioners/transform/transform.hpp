#pragma once

#include "solver/krylov/exact_inverse.hpp"
#include "solver/krylov/preconditioner.hpp"
#include "solver/preconditioners/transform/routes.hpp"

namespace graphsolve {

/// The inverse of a separable grid operator. All axes but one are transformed to their modes, each line along
/// the last is solved directly, and the transforms are undone.
class Transform final : public Preconditioner, public ExactInverse {
 public:
  explicit Transform(Executor& executor);
  ~Transform() override;

  void record_refresh(Recorder& rec, Verdict* verdict) const override;
  void record_apply(Recorder& rec, View<const double> r, View<double> z) const override;
  Preconditioned record_fused(Recorder& rec, View<const double> r, double* rho) const override;
  void record_correction(Recorder& rec, View<double> r, const double* size, View<double> x) const override;
  View<const double> former_x() const override { return work_.view(); }
  static double bytes(const SystemShape& shape, const Options& options);

  std::string findings() const override { return " (" + itinerary_.describe() + ")"; }
  const Itinerary& itinerary() const { return itinerary_; }

 private:
  struct Stages;
  template <class T>
  class StagesIn;

  void make_plan(const Options& options) override;
  Itinerary choose_itinerary(const StencilOperator& grid, Precision precision) const;

  Itinerary itinerary_;
  /// This points to an operator that has arrays, whose values a refresh must look at.
  const StencilOperator* layered_ = nullptr;
  std::unique_ptr<Stages> stages_;
  Buffer<double> work_, size_;
  /// Only a Krylov method needs z.
  Buffer<double> z_;
};

}  // namespace graphsolve
