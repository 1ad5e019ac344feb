#include "solver/engine/diagnosis.hpp"
#include "solver/engine/linear_solver.hpp"
#include "solver/krylov/outcome_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"

// The part of LinearSolver that solves for several right-hand sides at once.
namespace graphsolve {

int LinearSolver::columns_at_once(Count left) {
  // A pass costs the same however many of its columns are in use.
  constexpr Count fewest = 4;
  if (left < fewest || !plan_ || ranks() != nullptr || observer_ || fallback_.is_exhausted() ||
      !plan_->plan_for_columns())
    return 1;
  try {
    if (!columns_) columns_ = std::make_unique<ColumnRecords>(executor_, run_);
    columns_->histories.ensure_size(executor_, pack_width * history_.size());
  } catch (const OutOfMemory&) {
    return 1;
  }
  return static_cast<int>(std::min<Count>(left, pack_width));
}

void LinearSolver::solve_columns(std::span<const SolveVectors> columns, const std::function<void(int)>& after) {
  if (columns.size() == 1) {
    solve(columns.front());
    after(0);
    return;
  }
  run_columns(columns);
  const Count serial = plan().serial();
  for (int n = 0; n < std::ssize(columns); ++n) {
    fallback_.begin_solve();
    adopt_column(n);
    if (is_failure_of_method(result().status) && plan().serial() == serial) {
      fall_back(columns[n]);
    } else if (is_failure_of_method(result().status) && result().status != Status::max_iterations) {
      // An earlier column has brought another method.
      solve(columns[n].going_on());
    }
    after(n);
  }
}

void LinearSolver::run_columns(std::span<const SolveVectors> columns) {
  ColumnRecords& kept = *columns_;
  const auto records = [&](int n) {
    return SolveRecords{verdict_.data(), kept.outcomes.data() + n, kept.history(n), extrapolation_, {},
                        nullptr};
  };
  // The first column's arrays and the count settle those of the others.
  const Count version = plan().serial() * pack_width + std::ssize(columns) - 1;
  Runner& runner = kept.graphs.runner_for(version, columns.front(), [&] {
    Program program = plan().record_columns(columns, records);
    Recorder rec;
    rec.copy_to_host(kept.host_outcomes.data(), kept.outcomes.data(), pack_width);
    program.push_back(rec.finish().front());
    return program;
  });
  runner.run();
  for (int n = 0; n < std::ssize(columns); ++n) {
    SolveResult& found = kept.host_outcomes.data()[n].result;
    if (is_success(found.status)) found.scaled_residual = plan().measure_scaled_residual(columns[n], n);
  }
}

void LinearSolver::adopt_column(int column) {
  const Outcome& adopted = *host_outcome_.data() = columns_->host_outcomes.data()[column];
  const View<double> history{columns_->history(column).data, adopted.history_length};
  run_now(executor_, [&](Recorder& rec) {
    rec.run(AdoptOutcome{columns_->outcomes.data() + column, outcome_.data()});
    rec.run(history.size, Combine{1, history, 0, history_.view()});
    if (const Count copied = std::min(host_history_.size(), history.size); copied != 0)
      rec.copy_to_host(host_history_.data(), history.data, copied);
  });
  executor_.synchronize();
}

}  // namespace graphsolve
