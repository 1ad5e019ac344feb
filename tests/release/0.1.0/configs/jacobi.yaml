# Weighted Jacobi, replayed from the host. It needs thousands of sweeps even on this small grid.

problem:
  grid:
    cells: [32, 32]
  source: -4
  exact: &u x^2 + y^2
  boundary:
    all: {dirichlet: *u}

solver:
  method: jacobi
  relaxation: 0.9      # x += relaxation * (b - Ax) / diagonal
  rtol: 1e-7

execution:
  mode: replay         # the host relaunches a captured graph...
  check_every: 100     # ...of this many sweeps

expect:
  status: converged
  max_iterations: 3000
  max_error: 3e-4
