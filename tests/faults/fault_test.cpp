#include <optional>

#include "tests/faults/injection.hpp"
#include "tests/support/embedding.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/matrices.hpp"

namespace graphsolve::testing {
namespace {

/// A solver's life: made, used, given a matrix twice as large, and used again.
struct Life {
  std::function<Solver()> make;
  std::function<void(Solver&)> double_the_matrix;
  /// The solver must end with this choice, so that another default cannot lead a test past its subject.
  std::string choice;
};

/// If the injected failure strikes here, the error must name it and a second try must work.
void survive(const std::function<void()>& step) {
  const bool struck_before = failed_call() != nullptr;
  try {
    set_armed(true);
    step();
    set_armed(false);
  } catch (const std::exception& error) {
    set_armed(false);
    ASSERT_TRUE(!struck_before && failed_call() != nullptr) << error.what();
    EXPECT_TRUE(dynamic_cast<const MachineError*>(&error) != nullptr ||
                dynamic_cast<const std::bad_alloc*>(&error) != nullptr);
    EXPECT_TRUE(mentions(error.what(), {failed_call()}));
    step();
  }
}

class Faults : public EmbeddingTest {
 protected:
  void TearDown() override {
    set_small_allocations_fail(false);
    EmbeddingTest::TearDown();
  }

  /// Fails the first call, then the second, and so on until a whole life passes untouched.
  static void fail_each_call(const Life& life, long stride = 1) {
    const std::array<Vector, 2> expected = live(life, -1);
    EXPECT_LT(max_difference(expected[0], twice(expected[1])), 1e-7);
    long failures = 0;
    for (; !HasFailure(); ++failures) {
      const long before = live_resources();
      const std::array<Vector, 2> found = live(life, failures * stride);
      if (failed_call() == nullptr) break;
      SCOPED_TRACE(std::string(failed_call()) + " at call " + std::to_string(failures * stride));
      EXPECT_EQ(live_resources(), before);
      for (const int n : {0, 1}) EXPECT_LT(max_difference(found.at(n), expected.at(n)), 1e-7);
    }
    EXPECT_GT(failures, 10);
  }

  static Life grid_life() {
    const auto matrix = [](const Vector& diffusion) {
      GridMatrix a{{12, 9}};
      a.diffusion = diffusion;
      return a;
    };
    return {[=] { return Solver(matrix(Vector(108, 1)), options()); },
            [=](Solver& solver) { solver.update(matrix(Vector(108, 2))); }, "multigrid"};
  }

  static Life matrix_life(const SparseMatrix& a, PreconditionerKind kind, Reuse reuse, std::string choice) {
    Options chosen = options();
    chosen.preconditioner = kind;
    return {[=] { return Solver(CsrArrays{a.rows, a.offsets, a.columns, a.values}, chosen); },
            [=](Solver& solver) { solver.update_values(twice(a.values), reuse); }, std::move(choice)};
  }

  static Life multigrid_life() {
    return matrix_life(laplacian(2, 13), PreconditionerKind::amg, Reuse::refresh, "cg with amg");
  }

  static Life factorisation_life() {
    return matrix_life(laplacian(2, 13), PreconditionerKind::automatic, Reuse::refresh, "direct");
  }

  static Life indefinite_life(PreconditionerKind kind, Reuse reuse, std::string choice) {
    Entries entries = entries_of(laplacian(2, 13));
    for (Index row = 0; row < 169; ++row) entries.push_back({row, row, -0.5});
    return matrix_life(square(169, entries), kind, reuse, std::move(choice));
  }

 private:
  static Vector twice(Vector values) {
    for (double& value : values) value *= 2;
    return values;
  }

  static std::array<Vector, 2> live(const Life& life, long good_calls) {
    fail_after(good_calls);
    std::optional<Solver> made;
    survive([&] { made = life.make(); });
    if (!made) return {};
    Solver& solver = *made;
    const Vector b = random_vector(solver.rows());
    std::array<Vector, 2> x{Vector(b.size()), Vector(b.size())};
    std::array<SolveResult, 2> results;
    survive([&] { results[0] = solver.solve(b, x[0]); });
    survive([&] { life.double_the_matrix(solver); });
    survive([&] { results[1] = solver.solve(b, x[1]); });
    for (const SolveResult& result : results) EXPECT_EQ(result.status, Status::converged);
    EXPECT_TRUE(mentions(solver.choice(), {life.choice}));
    return x;
  }
};
GS_ON_EVERY_EXECUTOR(Faults);

TEST_P(Faults, InAGridSolve) { fail_each_call(grid_life()); }
TEST_P(Faults, InATransform) {
  GridMatrix a{{12, 3, 40}};
  a.edges[1] = {0, 0.1, 0.5, 1};
  GridMatrix doubled = a;
  doubled.diffusion = 2;
  set_small_allocations_fail(!GetParam().gpu);
  fail_each_call(
      {[=] { return Solver(a, options()); }, [=](Solver& solver) { solver.update(doubled); }, "transform"},
      GetParam().gpu ? 3 : 1);
}
TEST_P(Faults, InAlgebraicMultigrid) { fail_each_call(multigrid_life()); }
TEST_P(Faults, InAFallbackAndARebuild) {
  fail_each_call(indefinite_life(PreconditionerKind::amg, Reuse::rebuild, "gmres"), GetParam().gpu ? 5 : 1);
}
TEST_P(Faults, InIncompleteLu) {
  const SparseMatrix a = to_sparse({{0, 1, 0}, {1, 2, 3}, {0, 1, -4}});
  fail_each_call(matrix_life(a, PreconditionerKind::ilu0, Reuse::refresh, "ilu0"));
}
TEST_P(Faults, InAFactorisation) {
  fail_each_call(factorisation_life());
  fail_each_call(indefinite_life(PreconditionerKind::automatic, Reuse::rebuild, "direct"),
                 GetParam().gpu ? 5 : 1);
}

TEST_P(Faults, InSmallHostAllocations) {
  set_small_allocations_fail(true);
  fail_each_call(grid_life(), GetParam().gpu ? 11 : 1);
  fail_each_call(multigrid_life(), GetParam().gpu ? 23 : 1);
  fail_each_call(factorisation_life(), GetParam().gpu ? 23 : 1);
}

}  // namespace
}  // namespace graphsolve::testing
