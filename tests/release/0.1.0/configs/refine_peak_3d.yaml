# A peak in a cube, resolved by an octree of blocks.

parameters:
  alpha: 2000

problem:
  grid:
    cells: [16, 16, 16]
  source: >-
    alpha * (6 - 4*alpha*((x - 0.4)^2 + (y - 0.55)^2 + (z - 0.3)^2))
    * exp(-alpha*((x - 0.4)^2 + (y - 0.55)^2 + (z - 0.3)^2))
  exact: &u exp(-alpha*((x - 0.4)^2 + (y - 0.55)^2 + (z - 0.3)^2))
  boundary:
    all: {dirichlet: *u}

refinement:
  tolerance: 2e-2

expect:
  status: converged
  max_iterations: 25
  max_error: 2e-2
  max_cells: 300000
