# A layered medium whose strong direction changes halfway up. Geometric multigrid coarsens the whole grid one
# way; algebraic multigrid follows the matrix.

problem:
  grid: {cells: [128, 128]}
  diffusion: ["if(y < 0.5, 1000, 1)", "if(y < 0.5, 1, 1000)"]
  source: 1

solver:
  preconditioner: amg

expect:
  status: converged
  max_iterations: 30
