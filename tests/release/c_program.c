/* Calls every function of the released header, as a program that was compiled against it would. */
#include <graphsolve/graphsolve.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void check(int holds, const char* text, int line) {
  if (holds) return;
  printf("line %d: %s does not hold. The last error: %s\n", line, text, graphsolve_last_error());
  exit(1);
}
#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == GRAPHSOLVE_OK)

static int near(double found, double expected) { return found - expected < 1e-9 && expected - found < 1e-9; }
static int is_ramp(const double* x, double step) {
  return near(x[0], step) && near(x[1], 2 * step) && near(x[2], 3 * step);
}

/* tridiag(-1, 2, -1), one-based and with mixed widths, for which b gives x = (1, 2, 3). */
static const int64_t offsets[] = {1, 3, 6, 8};
static const int32_t columns[] = {1, 2, 1, 2, 3, 2, 3};
static const double values[] = {2, -1, -1, 2, -1, -1, 2};
static const double doubled[] = {4, -2, -2, 4, -2, -2, 4};
static const double b[] = {0, 0, 4};
static const graphsolve_csr matrix = {3, offsets, columns, values, 7, 8, 4, 1, GRAPHSOLVE_NULL_SPACE_NONE};

static graphsolve_options* options_with(const char* yaml) {
  graphsolve_options* options = NULL;
  OK(graphsolve_options_parse(&options, yaml));
  return options;
}
#define ON_CPU(solver) options_with("execution: {device: cpu}\nsolver: {rtol: 1e-12, " solver "}")

static void expect_ramp(graphsolve_solver* solver, double step) {
  double x[3] = {0};
  OK(graphsolve_solve(solver, b, x, NULL, NULL));
  CHECK(is_ramp(x, step));
}

static void use_texts(const char* options_file) {
  CHECK(strchr(graphsolve_version(), '.') != NULL);
  CHECK(strcmp(graphsolve_status_name(GRAPHSOLVE_CONVERGED), "converged") == 0);
  CHECK(strcmp(graphsolve_status_name(GRAPHSOLVE_NOT_RUN), "not_run") == 0);
  CHECK(graphsolve_refuse("no") == GRAPHSOLVE_INPUT_ERROR);
  CHECK(strcmp(graphsolve_last_error(), "no") == 0);

  graphsolve_options* options = NULL;
  CHECK(graphsolve_options_parse(&options, "solver: {rtl: 1}") == GRAPHSOLVE_INPUT_ERROR && options == NULL);
  OK(graphsolve_options_load(&options, options_file));
  CHECK(options != NULL);
  graphsolve_options_destroy(options);
}

static void use_csr(void) {
  static const double ones[] = {1, 1, 1};
  graphsolve_options* options = ON_CPU("preconditioner: amg");
  OK(graphsolve_options_set_near_null(options, 1, ones, 3));
  graphsolve_solver* solver = NULL;
  OK(graphsolve_create_csr(&solver, &matrix, options, NULL));
  graphsolve_options_destroy(options);
  CHECK(graphsolve_rows(solver) == 3 && graphsolve_is_on_gpu(solver) == 0);
  expect_ramp(solver, 1);
  OK(graphsolve_update_values(solver, doubled, 7, GRAPHSOLVE_REFRESH, NULL));
  expect_ramp(solver, 0.5);
  OK(graphsolve_update_csr(solver, &matrix, NULL));

  /* A library whose result had grown would misplace the second, and write into the third. */
  const double two_b[] = {0, 0, 4, 0, 0, 8};
  double x[6] = {0};
  graphsolve_result results[3] = {{.status = -1}, {.status = -1}, {.status = -1}};
  OK(graphsolve_solve_many(solver, 2, two_b, x, NULL, results));
  CHECK(is_ramp(x, 1) && is_ramp(x + 3, 2));
  CHECK(results[1].status == GRAPHSOLVE_CONVERGED && results[1].iterations == results[0].iterations);
  CHECK(results[1].iterations > 0 && results[1].relative_residual <= 1e-12 && results[2].status == -1);

  options = ON_CPU("method: jacobi, max_iterations: 2");
  OK(graphsolve_set_options(solver, options, NULL));
  graphsolve_options_destroy(options);
  const graphsolve_call from_zero = {.start_from_zero = 1};
  CHECK(graphsolve_solve(solver, b, x, &from_zero, results) == GRAPHSOLVE_NOT_SOLVED);
  CHECK(results[0].status == GRAPHSOLVE_MAX_ITERATIONS && results[0].iterations == 2);
  const graphsolve_call too_short = {.b_size = 3, .x_size = 2};
  CHECK(graphsolve_solve(solver, b, x, &too_short, NULL) == GRAPHSOLVE_INPUT_ERROR);
  graphsolve_destroy(solver);
}

static void use_grid(void) {
  /* Between these walls u = x, and the cells' centres are at 1, 2 and 3. */
  graphsolve_grid grid = graphsolve_unit_grid(3, 0, 0);
  CHECK(grid.dimensions == 1 && grid.cells[0] == 3 && grid.boundary[5].a == 1);
  grid.lower[0] = grid.boundary[0].value.constant = 0.5;
  grid.upper[0] = 3.5;
  grid.boundary[1] = (graphsolve_boundary){0, 1, {1, NULL, {0}}, 0};
  graphsolve_options* options = ON_CPU("");
  graphsolve_solver* solver = NULL;
  OK(graphsolve_create_grid(&solver, &grid, options, NULL));
  graphsolve_options_destroy(options);
  const double zeros[3] = {0};
  double x[3] = {0};
  OK(graphsolve_solve(solver, zeros, x, NULL, NULL));
  CHECK(is_ramp(x, 1));

  /* Twice the diffusion carries the same flux with half the slope. */
  const double diffusion[] = {2, -1, 2, -1, 2};
  grid.diffusion[0] = (graphsolve_coefficient){0, diffusion, {2}};
  grid.boundary[0].value.constant = 0.25;
  OK(graphsolve_update_grid(solver, &grid, NULL));
  double spaced[] = {0, 7, 0, 7, 0};
  const graphsolve_call call = {.x_strides = {2}};
  OK(graphsolve_solve(solver, zeros, spaced, &call, NULL));
  CHECK(near(spaced[0], 0.5) && near(spaced[2], 1) && near(spaced[4], 1.5) && spaced[1] == 7);
  graphsolve_destroy(solver);
}

static int multiply(void* factor, const double* in, double* out, graphsolve_stream stream) {
  (void)stream;
  for (int n = 0; n < 3; ++n)
    out[n] = *(double*)factor * (2 * in[n] - (n > 0 ? in[n - 1] : 0) - (n < 2 ? in[n + 1] : 0));
  return 0;
}

static int copy_and_count(void* calls, const double* in, double* out, graphsolve_stream stream) {
  (void)stream;
  for (int n = 0; n < 3; ++n) out[n] = in[n];
  ++*(int*)calls;
  return 0;
}

static void use_operator(void) {
  double factors[] = {1, 2};
  int calls = 0;
  graphsolve_options* options = ON_CPU("");
  OK(graphsolve_options_set_preconditioner(options, copy_and_count, &calls));
  graphsolve_operator a = {3, multiply, &factors[0], NULL, 0};
  graphsolve_solver* solver = NULL;
  OK(graphsolve_create_operator(&solver, &a, options, NULL));
  graphsolve_options_destroy(options);
  expect_ramp(solver, 1);
  CHECK(calls > 0);
  a.context = &factors[1];
  OK(graphsolve_update_operator(solver, &a, NULL));
  expect_ramp(solver, 0.5);
  graphsolve_destroy(solver);
}

static void use_arrays(void) {
  graphsolve_options* options = ON_CPU("");
  graphsolve_array* rhs = NULL;
  graphsolve_array* x = NULL;
  graphsolve_array* view = NULL;
  int descriptor = -1;
  OK(graphsolve_array_create(&rhs, 3, GRAPHSOLVE_MEMORY_DEVICE, options));
  OK(graphsolve_array_create(&x, 3, GRAPHSOLVE_MEMORY_SHAREABLE, options));
  OK(graphsolve_array_export(x, &descriptor));
  OK(graphsolve_array_from_descriptor(&view, descriptor, 3, options));
  close(descriptor);
  OK(graphsolve_array_upload(rhs, b, NULL));

  graphsolve_solver* solver = NULL;
  graphsolve_result result = {.status = -1};
  OK(graphsolve_create_csr(&solver, &matrix, options, NULL));
  OK(graphsolve_prepare(solver, graphsolve_array_data(rhs), graphsolve_array_data(x), NULL));
  CHECK(graphsolve_device_result(solver)->status == GRAPHSOLVE_NOT_RUN);
  OK(graphsolve_enqueue(solver, graphsolve_array_data(rhs), graphsolve_array_data(x), NULL));
  OK(graphsolve_wait(solver, NULL, &result));
  CHECK(result.status == GRAPHSOLVE_CONVERGED &&
        graphsolve_device_result(solver)->iterations == result.iterations);
  double found[3] = {0};
  OK(graphsolve_array_download(view, found, NULL));
  CHECK(is_ramp(found, 1));

  graphsolve_destroy(solver);
  graphsolve_array_destroy(view);
  graphsolve_array_destroy(x);
  graphsolve_array_destroy(rhs);
  graphsolve_options_destroy(options);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    puts("usage: release_c_program OPTIONS.yaml");
    return 2;
  }
  use_texts(argv[1]);
  use_csr();
  use_grid();
  use_operator();
  use_arrays();
  return 0;
}
