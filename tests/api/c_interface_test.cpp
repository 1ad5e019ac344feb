#include <thread>

#include "graphsolve/graphsolve.h"
#include "tests/support/embedding.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

class CInterface : public EmbeddingTest {
 protected:
  void SetUp() override {
    EmbeddingTest::SetUp();
    ASSERT_EQ(graphsolve_options_parse(
                  &options_, GetParam().gpu ? "execution: {device: gpu}" : "execution: {device: cpu}"),
              GRAPHSOLVE_OK);
  }
  void TearDown() override {
    graphsolve_destroy(solver_);
    graphsolve_options_destroy(options_);
    EmbeddingTest::TearDown();
  }

  graphsolve_options* options_ = nullptr;
  graphsolve_solver* solver_ = nullptr;
};
GS_ON_EVERY_EXECUTOR(CInterface);

graphsolve_csr csr_of(const SmallSystem& system) {
  return {3, system.offsets.data(), system.columns.data(), system.values.data(), 0, 0, 0, 0, 0};
}

TEST_P(CInterface, SolvesEnqueuesAndUpdates) {
  const SmallSystem small;
  const graphsolve_csr a = csr_of(small);
  ASSERT_EQ(graphsolve_create_csr(&solver_, &a, options_, nullptr), GRAPHSOLVE_OK);
  EXPECT_EQ(graphsolve_is_on_gpu(solver_), GetParam().gpu ? 1 : 0);
  Vector x(3);
  graphsolve_result result{};
  EXPECT_EQ(graphsolve_solve(solver_, small.b.data(), x.data(), nullptr, &result), GRAPHSOLVE_OK);
  EXPECT_STREQ(graphsolve_status_name(result.status), "converged");
  EXPECT_EQ(result.iterations, 1);
  EXPECT_LE(max_difference(x, {1, 2, 3}), 1e-12);

  graphsolve_array* both = nullptr;
  ASSERT_EQ(graphsolve_array_create(&both, 3, GRAPHSOLVE_MEMORY_DEVICE, options_), GRAPHSOLVE_OK);
  EXPECT_EQ(graphsolve_array_upload(both, small.b.data(), nullptr), GRAPHSOLVE_OK);
  EXPECT_EQ(
      graphsolve_update_values(solver_, Vector{4, -2, -2, 4, -2, -2, 4}.data(), 7, GRAPHSOLVE_REFRESH, nullptr),
      GRAPHSOLVE_OK);
  EXPECT_EQ(graphsolve_enqueue(solver_, graphsolve_array_data(both), graphsolve_array_data(both), nullptr),
            GRAPHSOLVE_OK);
  EXPECT_EQ(graphsolve_wait(solver_, nullptr, nullptr), GRAPHSOLVE_OK);
  EXPECT_EQ(graphsolve_array_download(both, x.data(), nullptr), GRAPHSOLVE_OK);
  EXPECT_LE(max_difference(x, {0.5, 1, 1.5}), 1e-12);
  graphsolve_array_destroy(both);
}

TEST_P(CInterface, SolvesManyAndTakesNearNullVectors) {
  const SmallSystem small;
  const graphsolve_csr a = csr_of(small);
  ASSERT_EQ(graphsolve_options_set_near_null(options_, 1, Vector(4, 1).data(), 4), GRAPHSOLVE_OK);
  EXPECT_EQ(graphsolve_create_csr(&solver_, &a, options_, nullptr), GRAPHSOLVE_INPUT_ERROR);
  ASSERT_EQ(graphsolve_options_set_near_null(options_, 1, Vector(3, 1).data(), 3), GRAPHSOLVE_OK);
  ASSERT_EQ(graphsolve_create_csr(&solver_, &a, options_, nullptr), GRAPHSOLVE_OK);
  Vector x(6);
  std::array<graphsolve_result, 2> results{};
  EXPECT_EQ(
      graphsolve_solve_many(solver_, 2, Vector{0, 0, 4, 4, 0, 0}.data(), x.data(), nullptr, results.data()),
      GRAPHSOLVE_OK);
  EXPECT_LE(max_difference(x, {1, 2, 3, 3, 2, 1}), 1e-7);
  EXPECT_GT(results[1].iterations, 0);
  EXPECT_EQ(graphsolve_update_values(solver_, small.values.data(), 7, 3, nullptr), GRAPHSOLVE_INPUT_ERROR);
}

TEST_P(CInterface, EveryFailureIsACodeWithAText) {
  const auto fails = [](graphsolve_code code, graphsolve_code expected, const std::string& cause) {
    return code == expected ? mentions(graphsolve_last_error(), {cause})
                            : ::testing::AssertionFailure() << "code " << code;
  };
  graphsolve_grid grid = graphsolve_unit_grid(8, -1, 0);
  EXPECT_TRUE(fails(graphsolve_create_grid(&solver_, &grid, options_, nullptr), GRAPHSOLVE_INPUT_ERROR,
                    "-1 cells along y"));
  EXPECT_EQ(solver_, nullptr);
  EXPECT_TRUE(fails(graphsolve_create_csr(&solver_, nullptr, options_, nullptr), GRAPHSOLVE_INPUT_ERROR,
                    "the matrix is null"));
  EXPECT_TRUE(fails(graphsolve_solve(nullptr, nullptr, nullptr, nullptr, nullptr), GRAPHSOLVE_INPUT_ERROR,
                    "the solver is null"));
  graphsolve_options* none = nullptr;
  EXPECT_TRUE(fails(graphsolve_options_parse(&none, "solver: ["), GRAPHSOLVE_INPUT_ERROR, "options:1"));

  grid = graphsolve_unit_grid(8, 0, 0);
  ASSERT_EQ(graphsolve_create_grid(&solver_, &grid, options_, nullptr), GRAPHSOLVE_OK);
  Vector x(8);
  EXPECT_TRUE(fails(graphsolve_solve(solver_, Vector(8, NAN).data(), x.data(), nullptr, nullptr),
                    GRAPHSOLVE_NOT_SOLVED, "not_finite"));
  const graphsolve_operator broken{8, [](void*, const double*, double*, graphsolve_stream) { return 42; },
                                   nullptr, nullptr, 0};
  ASSERT_EQ(graphsolve_update_operator(solver_, &broken, nullptr), GRAPHSOLVE_OK);
  EXPECT_TRUE(fails(graphsolve_solve(solver_, Vector(8, 1).data(), x.data(), nullptr, nullptr),
                    GRAPHSOLVE_CALLBACK_ERROR, "returned 42"));
  std::jthread([] { EXPECT_STREQ(graphsolve_last_error(), ""); }).join();
}

}  // namespace
}  // namespace graphsolve::testing
