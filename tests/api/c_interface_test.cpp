#include <thread>

#include "graphsolve/graphsolve.h"
#include "tests/api/callers.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

// Compiled programs and the Fortran module depend on these.
static_assert(sizeof(graphsolve_result) == 48 && sizeof(graphsolve_csr) == 56 &&
              sizeof(graphsolve_coefficient) == 40 && sizeof(graphsolve_boundary) == 64 &&
              sizeof(graphsolve_grid) == 624 && sizeof(graphsolve_operator) == 40 &&
              sizeof(graphsolve_call) == 88);
static_assert(GRAPHSOLVE_NOT_RUN == 11 && GRAPHSOLVE_BAD_MATRIX == 12);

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

TEST_P(CInterface, EnqueueUpdateReadsTheValuesAgainAndReportsBadOnes) {
  const SmallSystem small;
  Array values(device(), small.values);
  graphsolve_csr a = csr_of(small);
  a.values = values.data();
  ASSERT_EQ(graphsolve_create_csr(&solver_, &a, options_, nullptr), GRAPHSOLVE_OK);
  Vector x(3, 9);
  graphsolve_result result{};
  values.upload({2, -1, -1, NAN, -1, -1, 2});
  EXPECT_EQ(graphsolve_enqueue_update(solver_, nullptr), GRAPHSOLVE_OK);
  EXPECT_EQ(graphsolve_solve(solver_, small.b.data(), x.data(), nullptr, &result), GRAPHSOLVE_NOT_SOLVED);
  EXPECT_EQ(result.status, GRAPHSOLVE_BAD_MATRIX);
  EXPECT_STREQ(graphsolve_status_name(result.status), "bad_matrix");
  EXPECT_STREQ(graphsolve_status_name(GRAPHSOLVE_BAD_MATRIX + 1), "unknown");
  EXPECT_TRUE(mentions(graphsolve_last_error(), {"row 1"}));
  EXPECT_EQ(x, Vector(3, 9));

  values.upload(scaled(small.values, 2));
  EXPECT_EQ(graphsolve_enqueue_update(solver_, nullptr), GRAPHSOLVE_OK);
  EXPECT_EQ(graphsolve_solve(solver_, small.b.data(), x.data(), nullptr, nullptr), GRAPHSOLVE_OK);
  EXPECT_LE(max_difference(x, {0.5, 1, 1.5}), 1e-7);
  EXPECT_EQ(graphsolve_enqueue_update(nullptr, nullptr), GRAPHSOLVE_INPUT_ERROR);
}

TEST_P(CInterface, TakesCsrValuesAsFloats) {
  const SmallSystem small;
  const auto expect_factor = [&](double factor) {
    Vector x(3);
    EXPECT_EQ(graphsolve_solve(solver_, small.b.data(), x.data(), nullptr, nullptr), GRAPHSOLVE_OK);
    EXPECT_LE(max_difference(scaled(x, factor), {1, 2, 3}), 1e-7) << factor;
  };
  const auto floats = [&](double factor) { return narrowed(scaled(small.values, factor)); };
  graphsolve_csr a = csr_of(small);
  ASSERT_EQ(graphsolve_create_csr_f32(&solver_, &a, floats(2).data(), options_, nullptr), GRAPHSOLVE_OK);
  expect_factor(2);
  EXPECT_EQ(graphsolve_update_values_f32(solver_, floats(3).data(), 7, GRAPHSOLVE_REFRESH, nullptr),
            GRAPHSOLVE_OK);
  expect_factor(3);
  EXPECT_EQ(graphsolve_update_values_f32(solver_, floats(3).data(), 6, GRAPHSOLVE_REFRESH, nullptr),
            GRAPHSOLVE_INPUT_ERROR);
  a.values = nullptr;
  EXPECT_EQ(graphsolve_update_csr_f32(solver_, &a, floats(4).data(), nullptr), GRAPHSOLVE_OK);
  expect_factor(4);
  EXPECT_EQ(graphsolve_update_csr_f32(solver_, &a, nullptr, nullptr), GRAPHSOLVE_INPUT_ERROR);
}

TEST_P(CInterface, MixesFloatsAndDoublesInAGrid) {
  const Vector kx = widened(narrowed(positive_vector(48, 2)));
  const Vector ky = positive_vector(48, 3);
  const Vector reaction = widened(narrowed(positive_vector(48, 4, 20)));
  const Vector top = widened(narrowed(random_vector(8, 5)));
  const Floats padded_kx = narrowed(in_ghosts(kx, 8, NAN));
  const Floats float_reaction = narrowed(reaction);
  const Floats float_top = narrowed(top);
  graphsolve_grid grid = graphsolve_unit_grid(8, 6, 0);
  graphsolve_grid_floats floats{};
  floats.diffusion[0] = inside_ghosts(padded_kx.data(), {8, 6}).data;
  grid.diffusion[0].strides[0] = 1;
  grid.diffusion[0].strides[1] = 10;
  grid.diffusion[1].values = ky.data();
  GridMatrix expected{.cells = {8, 6}, .diffusion_by_axis = {kx, ky}};
  const auto residual = [&] {
    const Vector b = random_vector(48);
    Vector x(48);
    EXPECT_EQ(graphsolve_solve(solver_, b.data(), x.data(), nullptr, nullptr), GRAPHSOLVE_OK);
    return AssembledGrid(expected).residual(b, x);
  };
  ASSERT_EQ(graphsolve_create_grid_f32(&solver_, &grid, &floats, options_, nullptr), GRAPHSOLVE_OK);
  EXPECT_LE(residual(), 1.01e-8);

  floats.reaction = float_reaction.data();
  floats.boundary[3] = float_top.data();
  expected.reaction = reaction;
  expected.boundary[3].value = top;
  ASSERT_EQ(graphsolve_update_grid_f32(solver_, &grid, &floats, nullptr), GRAPHSOLVE_OK);
  EXPECT_LE(residual(), 1.01e-8);
}

TEST_P(CInterface, TakesVectorsOfEitherType) {
  const SmallSystem small;
  const graphsolve_csr a = csr_of(small);
  ASSERT_EQ(graphsolve_create_csr(&solver_, &a, options_, nullptr), GRAPHSOLVE_OK);
  const Floats float_b = narrowed(small.b);
  Vector x(3);
  EXPECT_EQ(graphsolve_solve_typed(solver_, float_b.data(), GRAPHSOLVE_FLOAT32, x.data(), GRAPHSOLVE_FLOAT64,
                                   nullptr, nullptr),
            GRAPHSOLVE_OK);
  EXPECT_LE(max_difference(x, {1, 2, 3}), 1e-7);
  EXPECT_EQ(graphsolve_solve_typed(solver_, float_b.data(), 2, x.data(), GRAPHSOLVE_FLOAT64, nullptr, nullptr),
            GRAPHSOLVE_INPUT_ERROR);
  EXPECT_TRUE(mentions(graphsolve_last_error(), {"type cannot be 2"}));

  Floats many(6);
  EXPECT_EQ(graphsolve_solve_many_typed(solver_, 2, Vector{0, 0, 4, 4, 0, 0}.data(), GRAPHSOLVE_FLOAT64,
                                        many.data(), GRAPHSOLVE_FLOAT32, nullptr, nullptr),
            GRAPHSOLVE_OK);
  EXPECT_LE(max_difference(widened(many), {1, 2, 3, 3, 2, 1}), 1e-6);

  const FloatArray b(device(), float_b);
  FloatArray every_other(device(), Floats(5, 9));
  graphsolve_call call{};
  call.x_strides[0] = 2;
  for (const auto function : {graphsolve_prepare_typed, graphsolve_enqueue_typed})
    EXPECT_EQ(function(solver_, b.data(), GRAPHSOLVE_FLOAT32, every_other.data(), GRAPHSOLVE_FLOAT32, &call),
              GRAPHSOLVE_OK);
  EXPECT_EQ(graphsolve_wait(solver_, nullptr, nullptr), GRAPHSOLVE_OK);
  EXPECT_LE(max_difference(widened(every_other.download()), {1, 9, 2, 9, 3}), 1e-6);
}

TEST_P(CInterface, PreconditionsAndExtrapolatesAsTheOptionsSay) {
  const SmallSystem small;
  const graphsolve_csr a = csr_of(small);
  ASSERT_EQ(graphsolve_create_csr(&solver_, &a, options_, nullptr), GRAPHSOLVE_OK);
  graphsolve_options_destroy(options_);
  ASSERT_EQ(
      graphsolve_options_parse(&options_, "solver: {method: cg, preconditioner: jacobi, extrapolation: 1}"),
      GRAPHSOLVE_OK);
  ASSERT_EQ(graphsolve_set_options(solver_, options_, nullptr), GRAPHSOLVE_OK);
  const Array r(device(), {2.0, 4.0, 6.0});
  Array z(device(), 3);
  FloatArray float_z(device(), Floats(3));
  EXPECT_EQ(graphsolve_precondition(solver_, r.data(), z.data(), nullptr), GRAPHSOLVE_OK);
  EXPECT_EQ(z.download(), (Vector{1, 2, 3}));
  EXPECT_EQ(graphsolve_precondition_typed(solver_, r.data(), GRAPHSOLVE_FLOAT64, float_z.data(),
                                          GRAPHSOLVE_FLOAT32, nullptr),
            GRAPHSOLVE_OK);
  EXPECT_EQ(float_z.download(), (Floats{1, 2, 3}));

  // The third b is on the line through the first two.
  for (const double step : {0, 1, 2}) {
    Vector x(3);
    graphsolve_result result{};
    EXPECT_EQ(graphsolve_solve(solver_, Vector{step, 0, 4}.data(), x.data(), nullptr, &result), GRAPHSOLVE_OK);
    EXPECT_EQ(result.iterations == 0, step == 2);
  }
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
