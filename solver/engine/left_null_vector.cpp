#include "solver/engine/left_null_vector.hpp"

#include "solver/engine/left_null_kernels.hpp"
#include "solver/engine/linear_solver.hpp"
#include "solver/linalg/sparse_algebra.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {
namespace {

using Moved = CsrOperator::Moved;

/// Whatever is left of the weights' error raises the floor of later solves, so this goes as far as FP64 does.
void solve_to_the_floor(const CsrOperator& like, const CsrView<double>& matrix, const Buffer<double>& b,
                        const Buffer<double>& x, const Options& asked) {
  const CsrOperator a(like.executor(), CsrArrays{matrix.rows, matrix.offsets, matrix.columns, matrix.values});
  Options options;
  options.rtol = 1e-15;
  options.max_iterations = 2000;
  options.reproducible = asked.reproducible;
  LinearSolver solver(like.executor(), {asked.mode, asked.check_every});
  solver.set_operator(a, options);
  solver.solve(b.view(), x.view());
}

/// These weights are exact for a symmetric matrix with scaled rows. For any other they take out the scaling,
/// and leave a correction that is smooth enough for AMG.
Buffer<double> fit_to_links(const CsrOperator& a, const Options& options) {
  Executor& executor = a.executor();
  const Buffer<double> values(executor, a.nonzeros());
  const Buffer<double> b(executor, a.size());
  Buffer<double> w(executor, a.size());
  run_now(executor, [&](Recorder& rec) {
    rec.run(a.size(), ListLogWeightRows{a.view(), a.layout().region_view(), values.data(), b.data()});
    rec.run(a.size(), Fill{w.view(), 0});
  });
  solve_to_the_floor(a, {a.view(), values.data()}, b, w, options);
  run_now(executor, a.size(), Exponentiate{w.data()});
  return w;
}

Buffer<double> corrected(const CsrOperator& a, const Options& options) {
  Executor& executor = a.executor();
  const RegionView regions = a.layout().region_view();
  DeviceCsr transposed = transposed_pattern(executor, a.view());
  sort_rows(executor, transposed);
  transposed.values = Buffer<double>(executor, transposed.nonzeros());
  const Buffer<double> b(executor, a.size());
  const Buffer<double> u(executor, a.size());
  Buffer<double> w(executor, a.size());
  executor.copy(w.data(), a.layout().regions->rhs_weights(), w.bytes());
  run_now(executor, a.size(),
          ListCorrectionRows{a.view(), transposed.view(), regions, w.data(), transposed.values.data(), b.data(),
                             u.data()});
  solve_to_the_floor(a, transposed.view(), b, u, options);
  run_now(executor, a.size(), CorrectWeights{regions, u.data(), w.data()});
  return w;
}

}  // namespace

Moved follow_left_null_vector(CsrOperator& a, const Options& options) {
  constexpr int most_corrections = 2;
  // The kernels look for mirror images, which in a dense row would take the square of its length.
  // Another rank's row has none that they could find.
  if (!a.needs_left_null_vector() || a.has_dense_rows() || a.share() != nullptr) return Moved::nothing;
  const Moved moved = a.take_left_null_vector(fit_to_links(a, options));
  for (int n = 0; n < most_corrections && a.needs_left_null_vector(); ++n)
    a.take_left_null_vector(corrected(a, options));
  return moved;
}

}  // namespace graphsolve
