#include "solver/engine/plan.hpp"

#include "solver/amr/composite_system.hpp"
#include "solver/preconditioners/amg/algebraic_multigrid.hpp"
#include "solver/preconditioners/direct/direct_solve.hpp"
#include "solver/preconditioners/split/split_multigrid.hpp"

namespace graphsolve {
namespace {

const PreconditionerRow& preconditioner_on(const LinearOperator& a, const Options& options) {
  if (dynamic_cast<const CompositeSystem*>(&a) != nullptr)
    return preconditioner_for(options, Multigrid::composite);
  const PreconditionerRow& usual = preconditioner_for(options);
  const auto* grid = dynamic_cast<const StencilOperator*>(&a);
  const bool splits = grid != nullptr && &usual == &row_of(PreconditionerKind::multigrid) &&
                      needs_split_multigrid(*grid, options.reproducible);
  return splits ? preconditioner_for(options, Multigrid::split) : usual;
}

}  // namespace

Plan::Plan(const LinearOperator& a, const Attempt& attempt, std::unique_ptr<Plan> spare, bool same_values)
    : a_(a), attempt_(attempt), row_(preconditioner_on(a, attempt.options)) {
  const bool is_built = spare && same_values && spare->has_preconditioner_for(*this);
  if (spare) {
    // What is built from entries has no storage to pass on, and makes room instead.
    if (is_built || (&spare->row_ == &row_ && !row_.asks_for(PreconditionerRow::entries)))
      preconditioner_ = std::move(spare->preconditioner_);
    if (is_built) reordered_ = std::move(spare->reordered_);
    if (spare->attempt_.options.method == attempt.options.method) method_ = std::move(spare->method_);
    place_for_scales_ = std::move(spare->place_for_scales_);
    spare.reset();
  }
  measure_row_scales();
  if (attempt.has_uneven_rows) scaled_norms_.emplace(a.executor());
  if (is_built) {
    plan_method();
  } else {
    plan_in_best_order();
  }
}

double Plan::bytes(const SystemShape& shape, const Options& options, Multigrid multigrid) {
  return row_of(options.method).bytes(shape, options) +
         preconditioner_for(options, multigrid).bytes(shape, options);
}

bool Plan::has_preconditioner_for(const Plan& other) const {
  const auto settings = [](const Plan& plan) {
    return std::tuple(&plan.a_, &plan.row_, plan.may_reorder_, plan.attempt_.options.precision,
                      plan.attempt_.options.amg, plan.attempt_.options.schur_blocks);
  };
  return row_.asks_for(PreconditionerRow::entries) && settings(*this) == settings(other);
}

bool Plan::suits_reordering() const {
  // Only AMG passes over the matrix often enough to repay a copy. Hints need the caller's order.
  const auto* matrix = dynamic_cast<const CsrOperator*>(&a_);
  const Options& options = attempt_.options;
  return matrix != nullptr && matrix->share() == nullptr && &row_ == &row_of(PreconditionerKind::amg) &&
         options.amg.block_size == 1 && !options.amg.near_null && !options.amg.coordinates &&
         options.spmv != Spmv::cusparse &&
         (options.reproducible || !matrix->has_short_rows() || matrix->spmv() == Spmv::fused);
}

void Plan::plan_in_best_order() {
  if (may_reorder_) {
    try {
      reordered_ = ReorderedSystem::try_make(dynamic_cast<const CsrOperator&>(a_));
      if (reordered_) {
        plan_parts();
        return;
      }
    } catch (const OutOfMemory&) {
      // The copy only saves time. But reproducible results must not depend on what memory is free.
      if (attempt_.options.reproducible) throw;
      preconditioner_.reset();
      reordered_.reset();
    }
  }
  plan_parts();
}

void Plan::plan_parts() {
  // The preconditioner comes first, so that its temporary memory is free again for the method's vectors.
  if (!preconditioner_) preconditioner_ = row_.make(a_.executor());
  preconditioner_->plan(solved(), attempt_.options);
  plan_method();
}

void Plan::plan_method() {
  if (!method_) method_ = row_of(attempt_.options.method).make(a_.executor());
  method_->plan(solved().layout(), attempt_.options);
}

void Plan::measure_row_scales() {
  place_for_scales_.ensure_size(a_.executor(), 1);
  Recorder rec;
  scales_ = a_.record_row_scales(rec, place_for_scales_.data());
  if (const Program program = rec.finish(); !program.empty()) a_.executor().run_once(program);
}

void Plan::refresh(Reuse reuse) {
  measure_row_scales();
  // Richardson needs the inverse of the present matrix.
  if (reuse == Reuse::keep && row_.asks_for(PreconditionerRow::entries) &&
      attempt_.options.method != Method::richardson)
    return;
  if (reordered_) run_now(a_.executor(), [&](Recorder& rec) { reordered_->record_values(rec); });
  preconditioner_->refresh();
}

void Plan::record_refresh(Recorder& rec, Verdict* verdict) const {
  a_.record_refresh(rec, verdict);
  a_.record_row_scales(rec, place_for_scales_.data());
  if (reordered_) reordered_->record_values(rec);
  preconditioner_->record_refresh(rec, verdict);
}

void Plan::record_solve(Recorder& rec, const SolveVectors& vectors, const SolveRecords& records) const {
  if (attempt_.options.reproducible) rec.make_reproducible();
  // Values that are used in place may have changed under `Reuse::keep`.
  if (reordered_) reordered_->record_values(rec);
  record_with(rec,
              {solved(), *preconditioner_, *method_, reordered_ ? reordered_->b() : View<double>(),
               reordered_ ? reordered_->x() : View<double>()},
              vectors, records);
}

bool Plan::plan_for_columns() {
  const Options& options = attempt_.options;
  const auto* matrix = dynamic_cast<const CsrOperator*>(&solved());
  // Regions keep the means of one b, and packs are summed in another order than single vectors.
  if (matrix == nullptr || (options.method != Method::cg && options.method != Method::bicgstab) ||
      options.extrapolation != 0 || options.reproducible || matrix->has_separate_regions())
    return false;
  if (columns_) return true;
  try {
    if (!preconditioner_->plan_for_columns()) return false;
    auto plan = std::make_unique<ColumnPlan>(ColumnPlan{{*matrix, *preconditioner_}});
    const Count copied = reordered_ ? matrix->size() : 0;
    for (int n = 0; n < pack_width; ++n) {
      plan->columns.push_back(
          {row_of(options.method).make(a_.executor()), {a_.executor(), copied}, {a_.executor(), copied}});
      plan->columns.back().method->plan(matrix->layout(), options);
    }
    columns_ = std::move(plan);
    return true;
  } catch (const OutOfMemory&) {
    return false;
  }
}

Program Plan::record_columns(std::span<const SolveVectors> vectors,
                             const std::function<SolveRecords(int)>& records) const {
  Recorder first;
  if (reordered_) reordered_->record_values(first);
  Program program = first.finish();
  const auto record_column = [&](Recorder& rec, int n, const LinearOperator& a, const Preconditioner& m) {
    const ColumnPlan::Column& column = columns_->columns.at(n);
    record_with(rec, {a, m, *column.method, column.b.view(), column.x.view()}, vectors[n], records(n));
  };
  std::ranges::move(columns_->passes.record(static_cast<int>(vectors.size()), record_column),
                    std::back_inserter(program));
  return program;
}

void Plan::record_with(Recorder& rec, const Parts& parts, const SolveVectors& vectors,
                       const SolveRecords& records) const {
  if (a_.layout().arrays != nullptr) rec.expect_other_extents();
  const Flag* usable = &records.verdict->usable;
  // A bad matrix leaves the caller's x alone.
  const auto write_callers_x = [&](const std::function<void()>& write) { rec.only_if(usable, write); };
  vectors.record(rec, vectors.load_b);
  write_callers_x([&] { vectors.record_load_x(rec); });
  if (reordered_) {
    reordered_->record_load(rec, vectors.b.whole(), parts.b);
    reordered_->record_load(rec, vectors.x, parts.x);
  }
  const auto show_x = [&](Recorder& into) {
    if (reordered_) reordered_->record_store(into, parts.x, vectors.x);
    into.costly_call("the caller's observer", [observer = records.observer, x = vectors.x.data](void* stream) {
      (*observer)(x, nullptr, static_cast<StreamHandle>(stream));
    });
  };
  parts.method.record(
      rec,
      {parts.a, parts.m, reordered_ ? parts.b : vectors.b, reordered_ ? parts.x : vectors.x, records.verdict,
       records.outcome, records.history, records.extrapolation, vectors.rounds_x, scales_, records.spare,
       records.observer != nullptr ? show_x : std::function<void(Recorder&)>()},
      attempt_.criteria());
  write_callers_x([&] {
    if (reordered_) reordered_->record_store(rec, parts.x, vectors.x);
    vectors.record(rec, vectors.store_x);
  });
}

void Plan::record_precondition(Recorder& rec, const SolveVectors& vectors) const {
  if (attempt_.options.reproducible) rec.make_reproducible();
  vectors.record(rec, vectors.load_b);
  if (reordered_) {
    reordered_->record_load(rec, vectors.b.whole(), reordered_->b());
    preconditioner_->record_apply(rec, reordered_->b(), reordered_->x());
    reordered_->record_store(rec, reordered_->x(), vectors.x);
  } else {
    // Where there are gaps, b is a copy.
    a_.layout().clear_gaps(rec, {const_cast<double*>(vectors.b.data), vectors.b.size});
    preconditioner_->record_apply(rec, vectors.b.whole(), vectors.x);
    a_.layout().clear_gaps(rec, vectors.x);
  }
  vectors.record(rec, vectors.store_x);
}

double Plan::measure_scaled_residual(const SolveVectors& vectors, std::optional<int> column) const {
  if (!scaled_norms_) return 0;
  const IterativeMethod& method = column ? *columns_->columns.at(*column).method : *method_;
  const double* mean = method.mean_to_remove(a_.layout());
  const CsrView<double> rows = dynamic_cast<const CsrOperator&>(a_).view();
  // The solve's last check has filled the ghosts of x.
  const ScaledNorms norms = (*scaled_norms_)(
      rows.rows, MeasureScaledResidual{{}, rows, vectors.b, mean, a_.layout().region_view(), vectors.x.data},
      a_.layout().network());
  return norms.rhs.value() != 0 ? norms.residual.value() / norms.rhs.value() : 0;
}

std::optional<bool> Plan::finds_singular() const {
  const auto* direct = dynamic_cast<const DirectSolve*>(preconditioner_.get());
  return direct != nullptr ? std::optional(direct->is_singular()) : std::nullopt;
}

std::vector<LevelSize> Plan::algebraic_levels() const {
  const auto* amg = dynamic_cast<const AlgebraicMultigrid*>(preconditioner_.get());
  return amg != nullptr ? amg->sizes() : std::vector<LevelSize>();
}

}  // namespace graphsolve
