#pragma once

#include "graphs/api/device_choice.hpp"
#include "graphs/core/phase.hpp"
#include "graphsolve/solver.hpp"
#include "solver/engine/linear_solver.hpp"
#include "solver/engine/operands.hpp"

namespace graphsolve {

/// What a public Solver owns, and how it takes another matrix or other options.
class Solver::State {
 public:
  struct NewValues {
    InputArray values;
    Reuse reuse;
  };

  explicit State(const Options& options);
  /// `box` may be null.
  State(const Options& options, std::shared_ptr<ChosenDevice> device, const Box* box);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  /// Takes something new in order with the caller's work, and waits, since the caller may then free its arrays.
  template <class Change>
  void change(const Change& what, StreamHandle stream) {
    const Phase phase("set-up");
    together([&] {
      executor_->interop().come_after(stream);
      take(what);
      executor_->synchronize();
    });
    // A caller who only ever captures makes no other call that could free what its old graphs used.
    executor_->destroy_retired();
  }

  /// See LinearSolver::solve_columns. `after` finds each solution in the caller's array.
  void solve_columns(std::span<const Operands> columns, const Call& call,
                     const std::function<void(int)>& after);

  /// On several ranks, all throw the error that `work` throws on any.
  template <class Work>
  void together(const Work& work) const {
    device_->ranks ? device_->ranks->together(work) : work();
  }

  Communicator* ranks() const { return device_->ranks.get(); }
  const Options& options() const { return options_; }
  Executor& executor() const { return *executor_; }
  const LinearOperator& matrix() const { return *matrix_; }
  LinearSolver& solver() { return solver_; }
  OperandCopies& copies() { return copies_.front(); }

 private:
  void take(const GridMatrix& a);
  void take(const CsrArrays& a);
  void take(const CustomOperator& a);
  void take(const NewValues& given);
  void take(Options options);
  void replace_matrix(std::unique_ptr<LinearOperator> next);
  /// If `work` throws, the solver is left with no plan.
  void plan_or_clear(const std::function<void()>& work);
  /// If `plan` throws, the solver is left with the plan that it had.
  void plan_or_go_back(const std::function<void()>& plan, const std::function<void()>& go_back);

  Options options_;
  std::shared_ptr<ChosenDevice> device_;
  Executor* executor_;
  std::optional<Box> box_;
  std::unique_ptr<LinearOperator> matrix_;
  PerColumn<OperandCopies> copies_;
  LinearSolver solver_;
};

}  // namespace graphsolve
