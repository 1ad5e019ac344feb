#include <thread>

#include "solver/operators/csr/csr_operator.hpp"
#include "solver/operators/csr/csr_rows.hpp"
#include "solver/operators/row_kernels.hpp"
#include "tests/support/embedding.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/studies.hpp"

namespace graphsolve::testing {
namespace {

using Solvers = EmbeddingTest;
GS_ON_EVERY_EXECUTOR(Solvers);

static_assert(!std::is_convertible_v<Vector, Coefficient> && std::is_convertible_v<Vector&, Coefficient>);
static_assert(!std::is_convertible_v<std::vector<int>, IndexArray> &&
              std::is_convertible_v<std::array<int, 3>&, IndexArray>);

/// Fills the inside of a 12 x 7 grid that has two ghost cells all round.
Vector with_ghosts(const Vector& inside, double ghost) {
  Vector padded(std::size_t{16} * 11, ghost);
  for (int n = 0; n < 12 * 7; ++n) padded[(n / 12 + 2) * 16 + n % 12 + 2] = inside[n];
  return padded;
}

Vector positive(Vector values) {
  for (double& value : values) value += 1;
  return values;
}

/// y = Ax as a user's callback would do it, with one of the library's kernels for want of their own.
VectorFunction product_with(const CsrOperator& a, bool on_gpu) {
  return [&a, on_gpu](const double* x, double* y, StreamHandle stream) {
    const ApplyRows<CsrRows> kernel{{{a.view()}}, {x, a.size()}, {y, a.size()}};
    const KernelEntry& entry = kernel_entry<ApplyRows<CsrRows>>;
    on_gpu ? entry.launch_on_device(&kernel, a.size(), {stream}) : entry.run_on_host(&kernel, a.size(), {});
  };
}

TEST_P(Solvers, GhostCellsAreNeitherReadNorWrittenWhereverTheArraysAre) {
  const Vector k = positive(random_vector(84, 1));
  const Vector b = random_vector(84, 2);
  Solver dense(GridMatrix{.cells = {12, 7}, .diffusion = k, .reaction = k}, options());
  const Vector expected = with_ghosts(solution_of(dense, b), -7);

  const auto solve_in = [&](const double* padded_k, const double* padded_b, double* padded_x) {
    const auto inside = inside_ghosts(padded_k, {12, 7}, 2);
    Solver solver(GridMatrix{.cells = {12, 7}, .diffusion = inside, .reaction = inside}, options());
    const Call call{.start_from_zero = true, .prefetch_back = true};
    EXPECT_TRUE(is_success(
        solver.solve(inside_ghosts(padded_b, {12, 7}, 2), inside_ghosts(padded_x, {12, 7}, 2), call).status));
  };
  const Vector start = with_ghosts(Vector(84, NAN), -7);
  Vector x = start;
  solve_in(with_ghosts(k, NAN).data(), with_ghosts(b, NAN).data(), x.data());
  EXPECT_EQ(x, expected);
  for (const Memory memory : {Memory::device, Memory::managed, Memory::shareable}) {
    Array there(device(), start, memory);
    solve_in(Array(device(), with_ghosts(k, NAN), memory).data(),
             Array(device(), with_ghosts(b, NAN), memory).data(), there.data());
    EXPECT_EQ(there.download(), expected);
  }
}

TEST_P(Solvers, BoundaryValuesAreAddedToB) {
  // u = 1 + 2x + 3y is exact on the grid.
  const auto u = [](double x, double y) { return 1 + 2 * x + 3 * y; };
  Vector left(4);
  Vector top(8);
  Vector exact(32);
  for (int n = 0; n < 32; ++n) {
    const int row = n / 8;
    const double x = (n % 8 + 0.5) / 4;
    const double y = (row + 0.5) / 4;
    exact[n] = u(x, y);
    left[row] = u(0, y);
    top[n % 8] = 5 * u(x, 1) + 2 * 7 * 3;
  }
  GridMatrix a{.cells = {8, 4}, .upper = {2, 1}, .diffusion = 7};
  a.boundary = {Boundary::dirichlet(left), Boundary::neumann(14), Boundary::neumann(-21),
                Boundary::robin(5, 2, top)};
  Solver solver(a, options());
  EXPECT_LE(max_difference(solution_of(solver, Vector(32)), exact), 1e-9);
}

TEST_P(Solvers, NewCoefficientsAndTolerancesReuseTheGraphAndTheMemory) {
  const Vector b = random_vector(1600);
  Array k(device(), positive(b));
  GridMatrix a{.cells = {40, 40}, .diffusion = k};
  Solver solver(a, options());
  solution_of(solver, b);
  const GraphCounts before = solver.graph_counts();
  const std::size_t bytes = solver.memory_bytes();

  k.upload(positive(random_vector(1600, 5)));
  a.reaction = 3;
  solver.update(a);
  Options looser = solver.options();
  looser.rtol = 1e-5;
  solver.set_options(looser);
  EXPECT_EQ(solver.residual_history(), Vector());
  Solver fresh(a, looser);
  EXPECT_EQ(solution_of(solver, b), solution_of(fresh, b));
  EXPECT_GT(solver.result().relative_residual, 1e-9);
  EXPECT_EQ(std::ssize(solver.residual_history()), solver.result().iterations + 1);
  EXPECT_EQ(solver.graph_counts().instantiations, before.instantiations);
  EXPECT_EQ(solver.memory_bytes(), bytes);
}

TEST_P(Solvers, BAndXMayBeOneArray) {
  Solver solver(SmallSystem().arrays(), options());
  Array both(device(), SmallSystem().b);
  ASSERT_TRUE(is_success(solver.solve(both, both).status));
  EXPECT_LE(max_difference(both.download(), {1, 2, 3}), 1e-12);
}

TEST_P(Solvers, TakeTheCallersOperatorAndPreconditioner) {
  const CsrOperator a(executor(), to_sparse({{2, -1, 0}, {-1, 2, -1}, {0, -1, 2}}));
  const CsrOperator inverse(executor(), to_sparse({{0.75, 0.5, 0.25}, {0.5, 1, 0.5}, {0.25, 0.5, 0.75}}));
  Solver solver(CustomOperator{3, product_with(a, GetParam().gpu)}, options());
  EXPECT_LE(max_difference(solution_of(solver, {0, 0, 4}), {1, 2, 3}), 1e-12);
  EXPECT_EQ(solver.result().iterations, 3);

  Options changed = options();
  changed.method = Method::jacobi;
  EXPECT_TRUE(refuses([&] { solver.set_options(changed); }, {"diagonal"}));
  const Vector diagonal{2, 2, 2};
  solver.update(CustomOperator{3, product_with(a, GetParam().gpu), diagonal});
  solver.set_options(changed);
  EXPECT_LE(max_difference(solution_of(solver, {0, 0, 4}), {1, 2, 3}), 1e-9);

  changed.custom_preconditioner = product_with(inverse, GetParam().gpu);
  EXPECT_TRUE(refuses([&] { solver.set_options(changed); }, {"takes no preconditioner"}));
  changed.method = Method::cg;
  solver.set_options(changed);
  EXPECT_LE(max_difference(solution_of(solver, {0, 0, 4}), {1, 2, 3}), 1e-12);
  EXPECT_EQ(solver.result().iterations, 1);
}

TEST_P(Solvers, AnExceptionInACallbackPassesThroughAndLeavesTheSolverUsable) {
  const CsrOperator a(executor(), to_sparse({{2, 0}, {0, 4}}));
  int calls = 0;
  const auto fails_once = [&](const double* x, double* y, StreamHandle stream) {
    if (++calls == 2) throw std::domain_error("mine");
    product_with(a, GetParam().gpu)(x, y, stream);
  };
  Solver solver(CustomOperator{2, fails_once}, options());
  EXPECT_THROW(solution_of(solver, {2, 2}), std::domain_error);
  EXPECT_LE(max_difference(solution_of(solver, {2, 2}), {1, 0.5}), 1e-14);
}

TEST_P(Solvers, EnqueueGivesTheAnswerOfSolve) {
  Solver solver(GridMatrix{{33, 20}}, options());
  EXPECT_EQ(name_of(solver.result().status), "not_run");
  const Array b(device(), random_vector(660));
  Array x(device(), 660);
  if (GetParam().gpu && !is_one_graph()) {
    EXPECT_TRUE(refuses([&] { solver.enqueue(b, x); }, {"mode loop"}));
    return;
  }
  solver.prepare(b, x);
  const std::size_t bytes = solver.memory_bytes();
  solver.enqueue(b, x);
  EXPECT_EQ(solver.graph_counts().host_syncs, 0);
  EXPECT_EQ(solver.memory_bytes(), bytes);
  const SolveResult result = solver.result();
  EXPECT_EQ(to_host(executor(), View<const SolveResult>{solver.device_result(), 1}).front().iterations,
            result.iterations);
  EXPECT_EQ(x.download(), solution_of(solver, b.download()));
}

TEST_P(Solvers, BadInputIsNamedAndChangesNothing) {
  const GridMatrix good{{4, 3}};
  Solver solver(good, options());
  const Vector b(12, 1);
  const Vector before = solution_of(solver, b);
  const auto refused = [&](const GridMatrix& a, const std::string& cause) {
    return refuses([&] { solver.update(a); }, {cause});
  };
  Vector k(12, 1);
  k[9] = -2;
  EXPECT_TRUE(refused({.cells = {4, 3}, .diffusion = k}, "diffusion: is -2 in cell (1, 2)"));
  EXPECT_TRUE(refused({.cells = {4, 3}, .diffusion = 0}, "diffusion: is 0 everywhere"));
  EXPECT_TRUE(refused({.cells = {4, 4}, .reaction = k}, "reaction has 12 values, but 16 are needed"));
  EXPECT_TRUE(
      refused({.cells = {4, 3}, .reaction = ArrayRef<const double>(k.data(), {1, 3})}, "keep the cells apart"));
  EXPECT_TRUE(refused({.cells = {4, 3}, .boundary = {Boundary::periodic()}}, "both ends"));
  EXPECT_TRUE(refused({.cells = {4, 3}, .boundary = {Boundary::robin(1, -1)}}, "on x_min"));
  EXPECT_TRUE(refused({.cells = {}}, "one, two or three"));
  Vector x(12);
  EXPECT_TRUE(refuses([&] { return solver.solve(Vector(11), x); }, {"b has 11 values, but 12"}));
  EXPECT_TRUE(refuses([&] { return solver.solve(b, {}); }, {"x is null"}));
  EXPECT_TRUE(refuses([&] { solver.set_options({.rtol = -1}); }, {"rtol"}));
  EXPECT_TRUE(refuses([&] { solver.set_options({.device = Device::cpu(77)}); }, {"keeps its device"}));
  EXPECT_TRUE(refuses([&] { solver.update_values(b); }, {"CSR"}));
  EXPECT_EQ(solution_of(solver, b), before);

  const Solver moved = std::move(solver);
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  EXPECT_TRUE(refuses([&] { return solver.rows(); }, {"moved from"}));
}

TEST_P(Solvers, NotConvergingIsAStatusWithAnExplanation) {
  Options few = options();
  few.preconditioner = PreconditionerKind::multigrid;
  few.max_iterations = 1;
  Solver solver(GridMatrix{{30, 30}}, few);
  Vector x(900);
  const SolveResult result = solver.solve(random_vector(900), x);
  EXPECT_EQ(name_of(result.status), "max_iterations");
  EXPECT_TRUE(mentions(solver.explain(result), {"after 1 iteration,", "raise"}));
}

TEST_P(Solvers, RunningOutOfMemoryGivesTheBytesAndLeavesTheSolverUsable) {
  Options limited = options();
  limited.max_bytes = 2'000'000;
  Solver solver(GridMatrix{{20, 20}}, limited);
  const Vector before = solution_of(solver, Vector(400, 1));
  try {
    solver.update(GridMatrix{{400, 400}});
    ADD_FAILURE() << "it should not fit";
  } catch (const OutOfMemory& error) {
    EXPECT_EQ(error.needed_bytes(), 400U * 400 * 8);
    EXPECT_LT(error.free_bytes(), error.needed_bytes());
    EXPECT_TRUE(mentions(error.what(), {"1280000", std::to_string(error.free_bytes())}));
  }
  EXPECT_EQ(solution_of(solver, Vector(400, 1)), before);
}

TEST_P(Solvers, EightThreadsSolveAtOnce) {
  const auto work = [](unsigned number) {
    Vector all;
    for (int round = 0; round < 10; ++round) {
      Solver solver(GridMatrix{.cells = {20 + number, 30}, .reaction = round}, options());
      const Vector x = solution_of(solver, random_vector(solver.rows(), number));
      all.insert(all.end(), x.begin(), x.end());
    }
    return all;
  };
  std::array<Vector, 8> answers;
  {
    std::array<std::jthread, 8> threads;
    for (unsigned n = 0; n < 8; ++n) threads.at(n) = std::jthread([&, n] { answers.at(n) = work(n); });
  }
  for (unsigned n = 0; n < 8; ++n) EXPECT_EQ(answers.at(n), work(n));
}

TEST(Options, ComeFromYaml) {
  const Options options = Options::parse(
      "solver: {rtol: 1e-3, preconditioner: jacobi}\nexecution: {device: cpu, threads: 2, mode: replay}");
  EXPECT_EQ(options.rtol, 1e-3);
  EXPECT_EQ(options.preconditioner, PreconditionerKind::jacobi);
  EXPECT_EQ(options.device, Device::cpu(2));
  EXPECT_EQ(options.mode, Mode::replay);

  const TemporaryFolder folder;
  const Options defaults = Options::load(folder.write("empty.yaml", ""));
  const auto fields = [](const Options& o) {
    return std::tuple(o.method, o.preconditioner, o.rtol, o.atol, o.max_iterations, o.relaxation, o.precision,
                      o.mode, o.check_every, o.spmv);
  };
  EXPECT_EQ(fields(defaults), fields(Options()));
  EXPECT_EQ(defaults.device, Device::best());
  EXPECT_TRUE(refuses([&] { Options::load(folder.write("o.yaml", "\nsolver: {rtl: 1}")); },
                      {"o.yaml:2", "did you mean 'rtol'"}));
  EXPECT_TRUE(refuses([] { Options::parse("problem: {}"); }, {"problem", "solver, execution"}));
  EXPECT_TRUE(refuses([] { Options::parse("execution: {memory: managed}"); }, {"pass managed ones"}));
}

using ManagedStudies = StudyTest;
GS_ON_EVERY_EXECUTOR(ManagedStudies);

TEST_P(ManagedStudies, GiveTheSameBits) {
  const std::string problem = "problem: {grid: {cells: [50, 40]}, source: x}\ntime: {end: 0.1, step: 0.05}\n";
  run(problem + "output: {solution: $/device.npy}");
  EXPECT_EQ(run(problem + "output: {solution: $/managed.npy}\nexecution: {memory: managed}").managed,
            GetParam().gpu);
  EXPECT_EQ(values_in("managed.npy"), values_in("device.npy"));
}

}  // namespace
}  // namespace graphsolve::testing
