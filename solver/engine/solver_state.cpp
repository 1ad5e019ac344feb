#include "solver/engine/solver_state.hpp"

#include <fmt/format.h>

#include "graphs/api/device_choice.hpp"
#include "solver/engine/callers_grid.hpp"
#include "solver/engine/left_null_vector.hpp"
#include "solver/engine/option_rules.hpp"
#include "solver/engine/rank_rules.hpp"
#include "solver/operators/custom_operator.hpp"
#include "solver/operators/grid/rough_operator.hpp"

namespace graphsolve {
namespace {

Executor* limited(const ChosenDevice& device, const Options& options) {
  device.executor->limit_memory(options.max_bytes);
  return device.executor.get();
}

/// Captured graphs may point into what a user's function owns, so copies of the options must share one.
struct SharedFunction {
  std::shared_ptr<const VectorFunction> function;

  void operator()(const double* in, double* out, StreamHandle stream) const { (*function)(in, out, stream); }
};

Options with_shared_function(Options options) {
  VectorFunction& function = options.custom_preconditioner;
  if (function && function.target<SharedFunction>() == nullptr)
    function = SharedFunction{std::make_shared<const VectorFunction>(std::move(function))};
  return options;
}

/// A default counts as unchanged, so that the caller need not repeat it.
template <class T>
void keep_fixed(const char* name, T Options::* member, const Options& before, Options& after) {
  if (after.*member != before.*member && after.*member != Options().*member) {
    throw InputError(std::string("a solver keeps its ") + name + "; make a new one to change it");
  }
  after.*member = before.*member;
}

}  // namespace

Solver::State::State(const Options& options)
    : State(options, std::make_shared<ChosenDevice>(choose_device(options.device)), nullptr) {}

Solver::State::State(const Options& options, std::shared_ptr<ChosenDevice> device, const Box* box)
    : options_(with_shared_function(options)),
      device_(std::move(device)),
      executor_(limited(*device_, options)),
      box_(box != nullptr ? std::optional(*box) : std::nullopt),
      solver_(*executor_, {options.mode, options.check_every}) {}

Solver::State::~State() {
  try {
    executor_->interop().wait_for_enqueued();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): CUDA reports it again at the caller's next call.
  }
}

void Solver::State::solve_columns(std::span<const Operands> columns, const Call& call,
                                  const std::function<void(int)>& after) {
  const Phase phase("solve");
  executor_->interop().come_after(call.stream);
  // The host copies some arrays itself, so the caller's work on them must be done.
  if (columns.front().needs_the_host()) executor_->synchronize();
  std::vector<SolveVectors> vectors;
  for (const Operands& column : columns) {
    OperandCopies& copies = copies_.at(vectors.size());
    vectors.push_back(column.vectors(copies));
    column.send(copies);
  }
  if (columns.front().prefetches()) executor_->interop().come_after(call.stream);
  solver_.solve_columns(vectors, [&](int n) {
    if (solver_.result().status != Status::bad_matrix) columns[n].bring_back(copies_.at(n));
    after(n);
  });
}

void Solver::State::take(const GridMatrix& a) {
  if (ranks() != nullptr && !box_)
    throw InputError("this solver was made for the rows of a matrix, and has no box of a grid");
  const CallersGrid given(*executor_, a, box_ ? &*box_ : nullptr);
  if (given.is_rough()) {
    // Its values are checked as it is built, so it is built beside the old one.
    replace_matrix(std::make_unique<RoughGridOperator>(*executor_, given.grid(), given.stretching(),
                                                       given.coefficients(), FieldNames(), given.partition()));
    return;
  }
  auto* grid = dynamic_cast<GridOperator*>(matrix_.get());
  if (grid == nullptr || grid->grid() != given.grid()) {
    replace_matrix(
        std::make_unique<GridOperator>(*executor_, given.grid(), given.coefficients(), given.partition()));
    return;
  }
  solver_.outdate_captures();
  plan_or_clear([&] {
    grid->plan(given.coefficients());
    solver_.set_operator(*grid, options_);
  });
}

void Solver::State::plan_or_clear(const std::function<void()>& work) {
  const std::exception_ptr error = attempt(ranks(), work);
  if (!error) return;
  solver_.clear();
  solver_.outdate_captures();
  std::rethrow_exception(error);
}

void Solver::State::take(const CsrArrays& a) {
  if (ranks() != nullptr) ranks()->require_same(fmt::format("null_space: {}", static_cast<int>(a.null_space)));
  auto matrix = std::make_unique<CsrOperator>(*executor_, a, options_.spmv);
  follow_left_null_vector(*matrix, options_);
  replace_matrix(std::move(matrix));
}

void Solver::State::take(const CustomOperator& a) {
  if (ranks() != nullptr) throw InputError("a custom operator does not work on several ranks");
  replace_matrix(std::make_unique<CallingOperator>(*executor_, a));
}

void Solver::State::take(const NewValues& given) {
  using Moved = CsrOperator::Moved;
  auto* matrix = dynamic_cast<CsrOperator*>(matrix_.get());
  if (matrix == nullptr) throw InputError("update_values needs a solver for CSR arrays; use update");
  if (ranks() != nullptr) {
    constexpr std::array names{"refresh", "keep", "rebuild"};
    ranks()->require_same(fmt::format("reuse: {}", names.at(static_cast<std::size_t>(given.reuse))));
  }
  Moved moved = matrix->set_values(given.values);
  plan_or_clear([&] {
    moved = std::max({moved, matrix->follow_regions(), follow_left_null_vector(*matrix, options_)});
    if (given.reuse == Reuse::rebuild || moved == Moved::regions || !solver_.has_operator()) {
      solver_.outdate_captures();
      // What was planned for the old regions must not be taken over.
      if (moved == Moved::regions) solver_.clear();
      solver_.set_operator(*matrix, options_);
      return;
    }
    // A captured `enqueue_update` would go on reading the old array.
    if (moved == Moved::values || (moved == Moved::source && solver_.has_enqueued_updates()))
      solver_.outdate_captures();
    solver_.follow_values(given.reuse, moved == Moved::values);
  });
}

void Solver::State::take(Options options) {
  keep_fixed("device", &Options::device, options_, options);
  keep_fixed("mode", &Options::mode, options_, options);
  keep_fixed("check_every", &Options::check_every, options_, options);
  keep_fixed("spmv", &Options::spmv, options_, options);
  if (!solver_.has_operator() && dynamic_cast<const GridOperator*>(matrix_.get()) != nullptr)
    throw InputError("the last update failed; update again first");
  validate(options);
  solver_.require_usable_values();
  if (ranks() != nullptr) ranks()->require_same(shared_settings(options));
  options = with_shared_function(std::move(options));
  solver_.reset_result();
  solver_.outdate_captures();
  const auto hand_over = [&](const Options& chosen) {
    executor_->limit_memory(chosen.max_bytes);
    store_coefficients_for(chosen, *matrix_);
    solver_.set_options(*matrix_, chosen);
  };
  try {
    plan_or_go_back([&] { hand_over(options); }, [&] { hand_over(options_); });
  } catch (...) {
    executor_->limit_memory(options_.max_bytes);
    throw;
  }
  options_ = std::move(options);
}

void Solver::State::replace_matrix(std::unique_ptr<LinearOperator> next) {
  store_coefficients_for(options_, *next);
  if (ranks() != nullptr) ranks()->check_in();
  solver_.outdate_captures();
  plan_or_go_back([&] { solver_.set_operator(*next, options_); },
                  [&] { solver_.set_operator(*matrix_, options_); });
  matrix_ = std::move(next);
}

void Solver::State::plan_or_go_back(const std::function<void()>& plan, const std::function<void()>& go_back) {
  const bool had_plan = solver_.has_operator();
  // A plan cannot be made again from values that an `enqueue_update` has refused.
  if (had_plan && solver_.verdict().usable == 0) {
    solver_.keep_plan_unless(plan);
    return;
  }
  const std::exception_ptr error = attempt(ranks(), plan);
  if (!error) return;
  // Only some ranks may still have a plan, and all must take the same steps.
  if (ranks() != nullptr) solver_.clear();
  if (had_plan) go_back();
  std::rethrow_exception(error);
}

}  // namespace graphsolve
