# A heat source crosses a plate. The mesh refines ahead of it and coarsens behind it.
# The source is chosen so that u is a known hot spot, centred at x = 0.25 + t.

parameters:
  alpha: 2000
  k: 0.01

problem:
  grid:
    cells: [32, 32]
  diffusion: k
  source: >-
    (2*alpha*(x - 0.25 - t) + 4*k*alpha*(1 - alpha*((x - 0.25 - t)^2 + (y - 0.5)^2)))
    * exp(-alpha*((x - 0.25 - t)^2 + (y - 0.5)^2))
  exact: &u exp(-alpha*((x - 0.25 - t)^2 + (y - 0.5)^2))
  boundary:
    all: {neumann: 0}

time:
  initial: *u
  end: 0.25
  step: 0.002

refinement:
  tolerance: 1e-2
  every: 10   # time steps between regrids

# output:
#   solution: spot.vtu
#   every: 10

expect:
  status: converged
  max_iterations: 25
  max_error: 1e-2
  max_cells: 30000
