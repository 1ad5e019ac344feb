problem:
  matrix: A.mtx
  rhs: b.mtx
  null_space: none
solver:
  rtol: 1e-12
  atol: 0
  max_iterations: 100000
