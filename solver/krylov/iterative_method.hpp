#pragma once

#include <vector>

#include "graphs/core/buffer.hpp"
#include "graphs/core/scratch.hpp"
#include "solver/krylov/extrapolation.hpp"
#include "solver/krylov/preconditioner.hpp"
#include "solver/krylov/step_kernels.hpp"

namespace graphsolve {

struct LinearSystem {
  const LinearOperator& a;
  const Preconditioner& m;
  BoxView<const double> b;
  View<double> x;
  /// The rest is in device memory. A solve refuses a matrix that the verdict has refused.
  const Verdict* verdict;
  Outcome* outcome;
  /// It takes the relative residuals.
  View<double> history;
  const Extrapolation& extrapolation;
  /// x ends rounded to FP32, and the result is of that x.
  bool rounds_x = false;
  /// It points into device memory, and is null if the rows are alike.
  const RowScales* scales = nullptr;
  /// A solve may overwrite this, if its method `borrows_spare`.
  BoxView<double> spare{};
  /// If given, it records what comes before each iteration that changes x.
  std::function<void(Recorder&)> before_iteration{};
};

/// What all methods share: runs between fresh residual checks, the best x, and the result.
/// A method adds the run and its own vectors.
class IterativeMethod {
 public:
  /// Monitor describes the two flags.
  IterativeMethod(Executor& executor, bool error_decreases, bool runs_are_exact = false);
  IterativeMethod(const IterativeMethod&) = delete;
  IterativeMethod& operator=(const IterativeMethod&) = delete;
  virtual ~IterativeMethod() = default;

  /// Sizes the work vectors, reusing those that fit.
  virtual void plan(const Layout& layout, const Options& options);
  static double bytes(const SystemShape& shape, const Options& /*options*/) {
    return vector_bytes(3, shape.rows);
  }
  Count size() const { return r_.size(); }
  /// A rank works on a copy of x, so its best x can go into the caller's array instead of a vector of its own.
  bool borrows_spare() const { return borrows_spare_; }

  /// Records a whole solve that starts from the values in x.
  void record(Recorder& rec, const LinearSystem& system, const StoppingCriteria& criteria) const;

  /// The mean that a solve takes out of b, in device memory. It is null unless constants may be in the null
  /// space.
  const double* mean_to_remove(const Layout& layout) const {
    return layout.singularity.is_possible ? &state_.data()->rhs_mean : nullptr;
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
      const auto iteration = [&] {
        if (before_iteration) before_iteration(rec);
        body();
      };
      rec.loop_while(&monitor.state->iterating, iteration,
                     [run = monitor] { run.end_run(Status::interrupted); });
    }

    const Layout& layout() const { return a.layout(); }

    /// Records a kernel that feeds the preconditioner's intake.
    template <template <class> class Kernel, class Arguments>
    void run_with_intake(Recorder& rec, const Arguments& arguments) const {
      std::visit(
          [&]<class Intake>(const Intake& intake) {
            if constexpr (Reduction<Kernel<Intake>>) {
              layout().reduce(rec, Kernel<Intake>{arguments, intake});
            } else {
              layout().run(rec, Kernel<Intake>{arguments, intake});
            }
          },
          m.intake());
    }

    /// Records y = M⁻¹u and `product` = Ay, after u has gone through the intake.
    void precondition_and_apply(Recorder& rec, View<double> u, View<double> y, View<double> product) const;

    /// Records x += αp, r −= αq, the preconditioner's intake and the stop test, as one kernel.
    template <class Step, class Intake>
    void advance(Recorder& rec, const Step& step, const StoredProduct& ap, const Intake& intake) const {
      std::visit([&](const auto& weights) { advance(rec, step, ap, intake, weights); }, a.layout().weights);
    }
    template <class Step, class Intake, int D>
    void advance(Recorder& rec, const Step& step, const ConstantStencil<D>& ap, const Intake& intake) const {
      advance(rec, step, ap, intake, std::get<EqualWeights>(a.layout().weights));
    }
    template <class Step, class Product, class Intake, class Weights>
    void advance(Recorder& rec, const Step& step, const Product& ap, const Intake& intake,
                 const Weights& weights) const {
      const Advance<Step, Intake, Product, Weights> kernel{step, intake, weights, monitor, scalars, ap, x, r};
      if constexpr (Product::dimensions > 1) {
        layout().read_neighbours(rec, kernel);
      } else {
        layout().reduce(rec, kernel);
      }
    }
  };

  Executor& executor() const { return executor_; }
  /// Sizes a vector that holds nothing between solves.
  void fit(const Layout& layout, Buffer<double>& vector);

 private:
  /// Unless runs are exact, r is scaled and has been through the intake.
  virtual void record_run(Recorder& rec, const Iteration& it) const = 0;
  /// Where the runs leave the best x that they started from.
  virtual BoxView<const double> best_x(const Iteration& it) const { return place_for_best_x(it); }

  BoxView<double> place_for_best_x(const Iteration& it) const {
    return borrows_spare_ ? it.spare : best_x_.view();
  }

  void record_starting_means(Recorder& rec, const Iteration& it) const;
  void record_check(Recorder& rec, const Iteration& it, bool first) const;
  /// The work is skipped unless there are sealed regions.
  void record_in_regions(Recorder& rec, const Layout& layout,
                         const std::function<void(const SealedRegions&)>& work) const;
  void record_rounding(Recorder& rec, const Iteration& it) const;
  void record_run_start(Recorder& rec, const Iteration& it) const;

  Executor& executor_;
  bool error_decreases_, runs_are_exact_;
  bool borrows_spare_ = false;
  Scratch scratch_;
  Buffer<double> r_, q_, best_x_;
  Buffer<StepScalars> scalars_;
  Buffer<SolveState> state_;
};

}  // namespace graphsolve
