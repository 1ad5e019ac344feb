#include "tests/api/callers.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

using Kind = PreconditionerKind;

constexpr Count cells = Count{24} * 24;

Vector times(const SparseMatrix& a, const Vector& x) {
  Vector y(a.rows);
  for (Count row = 0; row < a.rows; ++row) {
    for (Count n = a.offsets[row]; n < a.offsets[row + 1]; ++n) y[row] += a.values[n] * x[a.columns[n]];
  }
  return y;
}

/// y + factor·x
Vector added(Vector y, double factor, const Vector& x) {
  for (std::size_t n = 0; n < y.size(); ++n) y[n] += factor * x[n];
  return y;
}

/// A caller's own CG, in the form that bears a preconditioner which rounds to FP32.
Count iterations_of_own_cg(Solver& solver, const SparseMatrix& a, const Vector& b) {
  Vector x(b.size());
  Vector r = b;
  Vector p = preconditioned(solver, r);
  Count iterations = 0;
  while (iterations < 1000 && relative_residual(a, b, x) > solver.options().rtol) {
    const Vector ap = times(a, p);
    const double step = dot_product(p, r) / dot_product(p, ap);
    x = added(x, step, p);
    r = added(r, -step, ap);
    const Vector z = preconditioned(solver, r);
    p = added(z, -dot_product(z, ap) / dot_product(p, ap), p);
    ++iterations;
  }
  EXPECT_LE(relative_residual(a, b, x), solver.options().rtol);
  return iterations;
}

class Precondition : public EmbeddingTest {
 protected:
  static Options cg_with(Kind kind) {
    Options chosen = with_pair(options(), Method::cg, kind);
    chosen.rtol = 1e-8;
    return chosen;
  }

  /// One matrix times `factor`: as a grid for geometric multigrid, and otherwise as CSR arrays.
  Solver solver_with(Kind kind, double factor = 1) const {
    const Vector values = scaled(kind == Kind::multigrid ? k : a.values, factor);
    if (kind == Kind::multigrid)
      return Solver(GridMatrix{.cells = {24, 24}, .diffusion = values}, cg_with(kind));
    return Solver(CsrArrays{a.rows, a.offsets, a.columns, values}, cg_with(kind));
  }

  static constexpr std::array kinds{Kind::jacobi, Kind::chebyshev, Kind::ilu0, Kind::amg, Kind::multigrid};
  Vector k = positive_vector(cells, 2);
  SparseMatrix a = AssembledGrid({.cells = {24, 24}, .diffusion = k}).a;
  Vector r = random_vector(cells);
};
GS_ON_EVERY_EXECUTOR(Precondition);

TEST_P(Precondition, ACallersOwnCgConvergesAsOurs) {
  for (const Kind kind : kinds) {
    Solver solver = solver_with(kind);
    SCOPED_TRACE(solver.choice());
    solution_of(solver, r);
    const Count ours = solver.result().iterations;
    EXPECT_LE(std::abs(iterations_of_own_cg(solver, a, r) - ours), 1 + ours / 20);
  }
}

TEST_P(Precondition, OneSolverServesInsideAnother) {
  for (const Kind kind : kinds) {
    Solver inner = solver_with(kind);
    SCOPED_TRACE(inner.choice());
    Options outer_options = cg_with(Kind::automatic);
    outer_options.custom_preconditioner = [&](const double* in, double* out, StreamHandle stream) {
      inner.precondition(in, out, stream);
    };
    Solver outer(CsrArrays{a.rows, a.offsets, a.columns, a.values}, outer_options);
    Vector x(cells);
    const SolveResult nested = outer.solve(r, x);
    EXPECT_EQ(nested.status, Status::converged);
    EXPECT_LE(relative_residual(a, r, x), 1e-8);
    EXPECT_NEAR(nested.iterations, inner.solve(r, x, {.start_from_zero = true}).iterations, 2);
  }
}

TEST_P(Precondition, NoneCopiesAndJacobiDividesByTheDiagonal) {
  Solver none = solver_with(Kind::none);
  EXPECT_EQ(preconditioned(none, r), r);
  Solver jacobi = solver_with(Kind::jacobi);
  const Vector z = preconditioned(jacobi, r);
  const Dense entries = to_dense(a);
  for (Count row = 0; row < cells; ++row) ASSERT_DOUBLE_EQ(z[row], r[row] / entries[row][row]) << row;

  Solver small(SmallSystem().arrays(), cg_with(Kind::jacobi));
  EXPECT_EQ(preconditioned(small, {0.1, -3e100, 7}), (Vector{0.1 / 2, -3e100 / 2, 3.5}));
}

TEST_P(Precondition, AddsNoBoundaryValuesAndTakesNoMeanOut) {
  for (const Boundary& wall : {Boundary::dirichlet(5), Boundary::neumann(5)}) {
    GridMatrix grid{.cells = {24, 24}, .diffusion = k};
    grid.boundary.fill(wall);
    const Dense expected = to_dense(AssembledGrid(grid).a);
    Solver solver(grid, cg_with(Kind::jacobi));
    const Vector z = preconditioned(solver, Vector(cells, 1));
    for (Count row = 0; row < cells; ++row) ASSERT_NEAR(z[row] * expected[row][row], 1, 1e-13) << row;
  }
}

TEST_P(Precondition, ACycleComesCloseToTheInverse) {
  for (const Kind kind : {Kind::amg, Kind::multigrid}) {
    Solver solver = solver_with(kind);
    // No multiple of z that is off by a factor of two gets this close.
    EXPECT_LE(relative_residual(a, r, preconditioned(solver, r)), 0.45) << solver.choice();
  }
}

TEST_P(Precondition, ScalesExactlyWithR) {
  for (const Kind kind : kinds) {
    Solver solver = solver_with(kind);
    SCOPED_TRACE(solver.choice());
    const Vector z = preconditioned(solver, r);
    for (const double factor : {0x1p-600, -0x1p-140, 8.0, 0x1p600})
      EXPECT_EQ(preconditioned(solver, scaled(r, factor)), scaled(z, factor)) << factor;
    EXPECT_LE(relative_difference(preconditioned(solver, scaled(r, 3e50)), scaled(z, 3e50)), 1e-5);
    EXPECT_EQ(preconditioned(solver, Vector(cells)), Vector(cells));
  }
}

TEST_P(Precondition, ScalesInverselyWithTheCoefficients) {
  for (const Kind kind : kinds) {
    Solver plain = solver_with(kind);
    const Vector z = preconditioned(plain, r);
    for (const double factor : {0x1p-200, 0x1p200}) {
      Solver solver = solver_with(kind, factor);
      EXPECT_LE(relative_difference(scaled(preconditioned(solver, r), factor), z), 1e-6)
          << solver.choice() << " at " << factor;
    }
  }
}

TEST_P(Precondition, WorksInTheCallersOrderOnAScatteredMatrix) {
  // It is just large enough to be reordered.
  const SparseMatrix scattered = shuffled_matrix(laplacian(2, 320));
  Solver solver(CsrArrays{scattered.rows, scattered.offsets, scattered.columns, scattered.values},
                cg_with(Kind::amg));
  const Vector residual = random_vector(scattered.rows);
  EXPECT_LE(relative_residual(scattered, residual, preconditioned(solver, residual)), 0.45);
}

TEST_P(Precondition, TakesFloatsGhostCellsAndOneArrayForBoth) {
  Solver solver = solver_with(Kind::multigrid);
  const Vector rounded = widened(narrowed(r));
  const Vector z = preconditioned(solver, rounded);

  const FloatArray padded_r(device(), narrowed(in_ghosts(rounded, 24, NAN)));
  Array padded_z(device(), in_ghosts(r, 24, -7));
  solver.precondition(inside_ghosts(padded_r.data(), {24, 24}), inside_ghosts(padded_z.data(), {24, 24}));
  EXPECT_EQ(padded_z.download(), in_ghosts(z, 24, -7));

  Array both(device(), rounded);
  FloatArray floats(device(), Floats(cells));
  solver.precondition(both, floats);
  EXPECT_EQ(floats.download(), narrowed(z));
  solver.precondition(both, both);
  EXPECT_EQ(both.download(), z);
  Array too_short(device(), 5);
  EXPECT_TRUE(refuses([&] { solver.precondition(both, too_short); }, {"has 5 values"}));
}

TEST_P(Precondition, LeavesTheLastResultAndTheNextSolveAlone) {
  Solver solver = solver_with(Kind::amg);
  const Vector x = solution_of(solver, r);
  const SolveResult before = solver.result();
  preconditioned(solver, scaled(k, 1e40));
  EXPECT_EQ(name_of(solver.result().status), "converged");
  EXPECT_EQ(solver.result().relative_residual, before.relative_residual);
  EXPECT_EQ(solution_of(solver, r), x);
}

TEST_P(Precondition, InACaptureSeesNewValuesUntilTheGraphIsStale) {
  const StrictReplay strict;
  for (const Kind kind : kinds) {
    Array diffusion(device(), k);
    const GridMatrix grid{.cells = {24, 24}, .diffusion = diffusion};
    Solver solver(grid, cg_with(kind));
    SCOPED_TRACE(solver.choice());
    Array in(device(), cells);
    Array out(device(), cells);
    Replay replay(device());
    replay.record([&](StreamHandle stream) {
      solver.enqueue_update(stream);
      solver.precondition(in, out, stream);
    });
    const Vector z = preconditioned(solver, r);
    in.upload(scaled(r, 0x1p150));
    diffusion.upload(scaled(k, 0x1p-100));
    replay.launch();
    EXPECT_LE(relative_difference(out.download(), scaled(z, 0x1p250)), 1e-6);

    solver.update(grid);
    out.upload(r);
    replay.launch();
    EXPECT_EQ(name_of(solver.result().status), "stale_graph");
    EXPECT_EQ(out.download(), r);
  }
}

}  // namespace
}  // namespace graphsolve::testing
