# Twenty solves with one graph: on a GPU it is instantiated once and patched nineteen times.

parameters:
  k: 1

problem:
  grid:
    cells: [128, 128]
  diffusion: k
  source: 2*(x*(1 - x) + y*(1 - y))
  exact: x*(1 - x)*y*(1 - y) / k

sweep:                 # any dotted key; with several, every combination is solved
  parameters.k: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 30, 40, 50, 100, 200, 500, 1e3, 1e4, 1e6]

expect:                # holds for every point
  status: converged
  max_error: 4e-6
