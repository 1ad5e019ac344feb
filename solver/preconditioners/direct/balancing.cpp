#include "solver/preconditioners/direct/balancing.hpp"

#include "solver/linalg/sparse_algebra.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/preconditioners/direct/direct_kernels.hpp"

namespace graphsolve {

Balancing::Balancing(Executor& executor, const PatternView& a)
    : lanes_(executor.is_gpu() ? a.lanes_for(2) : 1),
      by_column_(
          transposed_pattern(executor, pattern_of_labels(executor, {a.columns, a.nonzeros}, a.rows).view())),
      rows_(executor, a.nonzeros),
      factors_(executor, Count{2} * a.rows) {
  sort_rows(executor, by_column_);
  run_now(executor, a.rows, NoteRows{a, rows_.data()});
}

void Balancing::record(Recorder& rec, const CsrView<double>& a) const {
  constexpr int rounds = 20;
  double* of_rows = factors_.data();
  double* of_columns = of_rows + a.rows;
  rec.run(factors_.size(), Fill{factors_.view(), 1});
  for (const bool is_geometric : {true, false}) {
    for (int round = 0; round < rounds; ++round) {
      rec.run(a.rows,
              BalanceLines{lanes_, a.offsets, nullptr, a.columns, a.values, of_columns, is_geometric, of_rows});
      rec.run(a.rows, BalanceLines{lanes_, by_column_.offsets.data(), by_column_.columns.data(), rows_.data(),
                                   a.values, of_rows, is_geometric, of_columns});
    }
  }
  rec.run(factors_.size(), RoundToPowersOfTwo{factors_.data()});
}

}  // namespace graphsolve
