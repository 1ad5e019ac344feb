/* Heat flows through two layers, from a wall at u = 1 to a wall at u = 0. The solution has ghost cells. */
#include <graphsolve/graphsolve.h>
#include <stdio.h>

enum { nx = 64, ny = 16 };

static int failed(void) {
  printf("%s\n", graphsolve_last_error());
  return 1;
}

int main(void) {
  static double diffusion[ny][nx];
  static double source[ny][nx];
  static double u[ny + 2][nx + 2];
  for (int j = 0; j < ny; ++j) {
    for (int i = 0; i < nx; ++i) diffusion[j][i] = i < nx / 2 ? 1 : 3;
  }

  graphsolve_grid grid = graphsolve_unit_grid(nx, ny, 0);
  grid.diffusion[0].values = grid.diffusion[1].values = &diffusion[0][0];
  grid.boundary[0].value.constant = 1;
  grid.boundary[2].is_periodic = grid.boundary[3].is_periodic = 1;

  graphsolve_options* options = NULL;
  graphsolve_solver* solver = NULL;
  if (graphsolve_options_parse(&options, "solver: {rtol: 1e-10}") != GRAPHSOLVE_OK) return failed();
  graphsolve_code code = graphsolve_create_grid(&solver, &grid, options, NULL);
  graphsolve_options_destroy(options);
  if (code != GRAPHSOLVE_OK) return failed();

  const graphsolve_call call = {.x_strides = {1, nx + 2}};
  graphsolve_result result;
  code = graphsolve_solve(solver, &source[0][0], &u[1][1], &call, &result);
  graphsolve_destroy(solver);
  if (code != GRAPHSOLVE_OK) return failed();

  const double flux = (u[1][1] - u[1][2]) * nx;
  printf("%s in %d iterations; the flux is %.6f, and should be 1.5\n", graphsolve_status_name(result.status),
         (int)result.iterations, flux);
  return flux > 1.499999 && flux < 1.500001 ? 0 : 1;
}
