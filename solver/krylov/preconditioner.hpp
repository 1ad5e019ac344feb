#pragma once

#include "graphsolve/options.hpp"
#include "solver/krylov/apply_kernels.hpp"
#include "solver/krylov/intake.hpp"
#include "solver/linalg/pack.hpp"
#include "solver/operators/grid/grid_operator.hpp"
#include "solver/operators/linear_operator.hpp"

namespace graphsolve {

/// What the memory of a method or a preconditioner depends on. It is known before anything is built.
struct SystemShape {
  Count rows = 0;
  Count nonzeros = 0;
  std::optional<GridShape> grid{};
};

/// Where a preconditioner leaves z.
using Preconditioned = std::variant<const double*, const float*>;

/// The arguments of `record_fused` for several right-hand sides, each after a narrowing intake into a vector of
/// its own. Null ones are left out.
struct PreconditionedColumns {
  PerColumn<const float*> r{};
  PerColumn<float*> z{};
  PerColumn<double*> rho{};
};

/// `record_apply` is z = M⁻¹r. Krylov methods take a shorter way, in two stages: the intake, and
/// `record_fused`.
class Preconditioner : public Component {
 public:
  explicit Preconditioner(Executor& executor) : Component(executor), scalars_(executor, 1) {}

  /// The operator must outlive the use of this plan. Storage is reused where it fits. It throws InputError if
  /// the operator or its values do not suit this preconditioner.
  void plan(const LinearOperator& a, const Options& options) {
    a_ = &a;
    make_plan(options);
  }
  void record_apply(Recorder& rec, View<const double> r, View<double> z) const override;
  /// This is `record_apply`, but z stays in this preconditioner's memory, for the next kernel to read.
  ScaledVector record_nested(Recorder& rec, View<const double> r) const;

  virtual AnyIntake intake() const { return PassResidual{}; }
  /// Records the second stage, which gives z = M⁻¹r over `gain`, and sets `*rho` = r·z. If the intake is all
  /// there is, it records nothing: the kernel that held the intake has set `*rho` already.
  virtual Preconditioned record_fused(Recorder& rec, View<const double> r, double* rho) const = 0;
  /// This is `record_fused` for CG. A preconditioner that is not linear also calls
  /// `Recurrence::stay_conjugate`.
  virtual Preconditioned record_for_direction(Recorder& rec, View<const double> r,
                                              Recurrence* recurrence) const {
    return record_fused(rec, r, &recurrence->rho);
  }
  /// Whether z comes out right in the ghosts that the operator reads, on several ranks.
  virtual bool fills_ghosts() const { return false; }
  /// A power of two that keeps z within reach of FP32. No Krylov method notices it.
  virtual Gain gain() const { return {}; }
  /// It returns factors in device memory that bring the rows to one unit, if it knows such. A solve is then
  /// judged by them too.
  virtual const double* row_weights() const { return nullptr; }
  /// Makes room to take several right-hand sides in one pass. It returns false if it cannot do that.
  virtual bool plan_for_columns() { return false; }
  virtual void record_for_columns(Recorder& /*rec*/, const PreconditionedColumns& /*columns*/) const {}
  /// What it made of the operator, to follow the reason for choosing it. It may be empty.
  virtual std::string findings() const { return {}; }

 protected:
  const LinearOperator& a() const { return *a_; }
  const Layout& layout() const { return a_->layout(); }

 private:
  virtual void make_plan(const Options& options) = 0;

  const LinearOperator* a_ = nullptr;
  Buffer<ApplyScalars> scalars_;
};

}  // namespace graphsolve
