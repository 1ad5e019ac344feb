#pragma once

#include <vector>

#include "graphs/core/buffer.hpp"
#include "solver/krylov/preconditioner.hpp"
#include "solver/krylov/step_kernels.hpp"

namespace graphsolve {

/// Throws InputError.
void validate(const StoppingCriteria& criteria);

struct LinearSystem {
  const LinearOperator& a;
  const Preconditioner& m;
  View<const double> b;
  View<double> x;
  /// In device memory.
  SolveResult* result;
};

/// What all methods share: runs between fresh residual checks, the best x, and the result.
/// A method adds the run.
class IterativeMethod {
 public:
  IterativeMethod(Executor& executor, bool error_decreases);
  virtual ~IterativeMethod() = default;

  /// Sizes the work vectors and checks the criteria, which must both be done before recording.
  virtual void fit(const Layout& space);
  void set_criteria(const StoppingCriteria& criteria);
  Count size() const { return r_.size(); }

  /// Records a whole solve that starts from the values in x.
  void record(Recorder& rec, const LinearSystem& system) const;

  /// Relative residuals of the last solve, which took that many iterations. Copies from the device.
  std::vector<double> residual_history(Count iterations) const;
  /// In device memory. A solve sets it if constants are in the null space.
  const double* rhs_mean() const { return &state_.data()->rhs_mean; }
  /// The history ends after a million iterations.
  static Count history_size(const StoppingCriteria& criteria) {
    return std::min<Count>(criteria.max_iterations, 1'000'000) + 1;
  }

 protected:
  /// What an iteration works with.
  struct Iteration : LinearSystem {
    View<double> r, q;
    StepScalars* scalars;
    Monitor monitor;

    /// Records `body` as the loop that goes on until the monitor ends the run. x must be of use after
    /// each of its steps.
    void repeat(Recorder& rec, const std::function<void()>& body) const {
      rec.loop_while(&monitor.state->iterating, body, [run = monitor] { run.end_run(Status::interrupted); });
    }

    /// Records a kernel that feeds the preconditioner's intake.
    template <template <class> class Kernel, class Arguments>
    void run_with_intake(Recorder& rec, const Arguments& arguments) const {
      std::visit(
          [&]<class Intake>(const Intake& intake) { rec.run(r.size, Kernel<Intake>{arguments, intake}); },
          m.intake());
    }

    /// Records y = M⁻¹u and `product` = Ay, after u has gone through the intake.
    void precondition_and_apply(Recorder& rec, View<double> u, View<double> y, View<double> product) const;

    /// Records x += αp, r −= αq, the preconditioner's intake and the stop test, as one kernel.
    template <class Step, class Intake>
    void advance(Recorder& rec, const Step& step, const StoredProduct& ap, const Intake& intake) const {
      std::visit([&](const auto& weights) { advance(rec, r.size, step, ap, intake, weights); },
                 a.layout().weights);
    }
    template <class Step, class Intake, int D>
    void advance(Recorder& rec, const Step& step, const ConstantStencil<D>& ap, const Intake& intake) const {
      advance(rec, ap.lattice.extent(), step, ap, intake, std::get<EqualWeights>(a.layout().weights));
    }
    template <class Step, class Product, class Intake, class Weights>
    void advance(Recorder& rec, const Extent& extent, const Step& step, const Product& ap, const Intake& intake,
                 const Weights& weights) const {
      rec.run(extent, Advance<Step, Intake, Product, Weights>{step, intake, weights, monitor, scalars, ap, x, r,
                                                              a.has_constant_null_space()});
    }
  };

  Executor& executor() const { return executor_; }

 private:
  /// r is scaled and has been through the intake.
  virtual void record_run(Recorder& rec, const Iteration& it) const = 0;

  void record_check(Recorder& rec, const Iteration& it, bool first) const;
  void record_run_start(Recorder& rec, const Iteration& it) const;

  Executor& executor_;
  bool error_decreases_;
  StoppingCriteria criteria_;
  Buffer<double> r_, q_, best_x_, history_;
  Buffer<StepScalars> scalars_;
  Buffer<SolveState> state_;
};

}  // namespace graphsolve
