# A sparse system from Matrix Market files: the voltages in a small resistor network.

problem:
  matrix: data/network.mtx         # input paths are relative to this file
  rhs: data/network_currents.mtx   # .mtx, .npy or text; without it, b = A*1

solver:
  method: cg
  preconditioner: jacobi
  rtol: 1e-12

expect:
  status: converged
  max_iterations: 6
