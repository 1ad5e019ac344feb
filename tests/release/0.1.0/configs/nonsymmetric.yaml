# A pollutant carried down a river. Flow makes the matrix non-symmetric, which CG cannot solve.

problem:
  matrix: data/river.mtx
  rhs: data/river_spills.mtx   # three columns: three solves with one set-up

solver:                # leave this out, and the report says what was chosen and why
  method: bicgstab     # or gmres, with `restart`
  preconditioner: ilu0
  rtol: 1e-12

expect:
  status: converged
  max_iterations: 8
