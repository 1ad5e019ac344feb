#pragma once

#include "solver/engine/column_plan.hpp"
#include "solver/engine/method_choice.hpp"
#include "solver/engine/solve_vectors.hpp"
#include "solver/linalg/scaled_residual_kernels.hpp"
#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/amg/reordering.hpp"

namespace graphsolve {

/// What a solve reads and writes in device memory that outlasts any plan.
struct SolveRecords {
  const Verdict* verdict;
  Outcome* outcome;
  View<double> history;
  const Extrapolation& extrapolation;
  /// See LinearSystem.
  BoxView<double> spare;
  /// Unless it is null, it gets x before each iteration.
  const VectorFunction* observer;
};

/// All that solves one operator in one way: the order of its rows, the preconditioner and the method. New
/// values refresh it. For any other change it is replaced whole.
class Plan {
 public:
  /// `a` must outlive its use. The plan takes over the storage of `spare`, which may be null. With
  /// `same_values` it also takes what that had built from a's entries, if it fits the options.
  Plan(const LinearOperator& a, const Attempt& attempt, std::unique_ptr<Plan> spare, bool same_values);
  static double bytes(const SystemShape& shape, const Options& options, Multigrid multigrid);

  /// Follows the operator, which has been refreshed, at once. With `keep`, what was built from entries stays.
  void refresh(Reuse reuse);
  /// Refreshes the operator too.
  void record_refresh(Recorder& rec, Verdict* verdict) const;
  void record_solve(Recorder& rec, const SolveVectors& vectors, const SolveRecords& records) const;
  bool borrows_spare() const { return method_->borrows_spare(); }
  /// Makes room to solve for several right-hand sides at once. It returns false if this plan cannot, or memory
  /// is short.
  bool plan_for_columns();
  /// It takes up to `pack_width` right-hand sides, whose vectors have one shape.
  Program record_columns(std::span<const SolveVectors> vectors,
                         const std::function<SolveRecords(int)>& records) const;
  /// x = M⁻¹b
  void record_precondition(Recorder& rec, const SolveVectors& vectors) const;

  /// Measures SolveResult's `scaled_residual` after a solve with these vectors, alone or as a column. It waits
  /// for the device.
  double measure_scaled_residual(const SolveVectors& vectors, std::optional<int> column = {}) const;
  /// It is empty unless the preconditioner is a factorisation, which can tell.
  std::optional<bool> finds_singular() const;

  /// No two plans have the same serial.
  Count serial() const { return serial_; }
  /// Call it when the operator's arrays have moved, so that graphs are recorded again.
  void renew_serial() { serial_ = next_tick(); }
  const LinearOperator& matrix() const { return a_; }
  /// What the plan made of the operator, to follow the reason for choosing it. It may be empty.
  std::string particulars() const { return preconditioner_->findings(); }
  bool is_reordered() const { return reordered_ != nullptr; }
  /// It is empty unless the preconditioner is AMG.
  std::vector<LevelSize> algebraic_levels() const;

 private:
  /// What one solve works with. The vectors are for a reordered system.
  struct Parts {
    const LinearOperator& a;
    const Preconditioner& m;
    const IterativeMethod& method;
    View<double> b, x;
  };

  void record_with(Recorder& rec, const Parts& parts, const SolveVectors& vectors,
                   const SolveRecords& records) const;
  bool suits_reordering() const;
  bool has_preconditioner_for(const Plan& other) const;
  void plan_in_best_order();
  void plan_parts();
  void plan_method();
  void measure_row_scales();
  const LinearOperator& solved() const { return reordered_ ? reordered_->matrix() : a_; }

  const LinearOperator& a_;
  Attempt attempt_;
  const PreconditionerRow& row_;
  Count serial_ = next_tick();
  bool may_reorder_ = suits_reordering();
  /// If set, this is the system that is solved.
  std::unique_ptr<ReorderedSystem> reordered_;
  std::unique_ptr<Preconditioner> preconditioner_;
  std::unique_ptr<IterativeMethod> method_;
  std::unique_ptr<ColumnPlan> columns_;
  std::optional<HostReduction<ScaledNorms>> scaled_norms_;
  Buffer<RowScales> place_for_scales_;
  /// It points into device memory, and is null if the rows are alike.
  const RowScales* scales_ = nullptr;
};

}  // namespace graphsolve
