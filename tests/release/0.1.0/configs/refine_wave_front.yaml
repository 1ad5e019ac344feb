# A steep circular front (after W. F. Mitchell's NIST problems): u = atan(alpha*(r - 0.7)).
# A uniform grid needs 4096 x 4096 cells for the same error.

parameters:
  alpha: 1000

problem:
  grid:
    cells: [64, 64]
  source: >-
    2*alpha^3*(hypot(x + 0.05, y + 0.05) - 0.7) / (1 + (alpha*(hypot(x + 0.05, y + 0.05) - 0.7))^2)^2
    - alpha / (hypot(x + 0.05, y + 0.05) * (1 + (alpha*(hypot(x + 0.05, y + 0.05) - 0.7))^2))
  exact: &u atan(alpha*(hypot(x + 0.05, y + 0.05) - 0.7))
  boundary:
    all: {dirichlet: *u}

refinement:
  tolerance: 3.3e-3
  max_level: 7

expect:
  status: converged
  max_iterations: 25
  max_error: 3.3e-3
  max_cells: 1700000
