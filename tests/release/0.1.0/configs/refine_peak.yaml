# Adaptive refinement finds a peak that is narrower than a root cell (after W. F. Mitchell's NIST problems).
# A uniform grid needs 4096 x 4096 cells for the same error.

parameters:
  alpha: 1e5
  x0: 0.51
  y0: 0.117

problem:
  grid:
    cells: [64, 64]   # the root grid; each count is a multiple of 8
  source: 4*alpha * (1 - alpha*((x - x0)^2 + (y - y0)^2)) * exp(-alpha*((x - x0)^2 + (y - y0)^2))
  exact: &u exp(-alpha*((x - x0)^2 + (y - y0)^2))
  boundary:
    all: {dirichlet: *u}

refinement:
  tolerance: 1e-3
  max_level: 8

# output:
#   solution: peak.vtu   # every cell with its level, for ParaView

expect:
  status: converged
  max_iterations: 25
  max_error: 1.5e-3
  max_cells: 170000
