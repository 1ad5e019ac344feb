# A 3D problem on a box that is not the unit cube, with boundary values that are not zero.

problem:
  grid:
    cells: [96, 48, 48]
    lower: [-1, 0, 0]
    upper: [1, 1, 1]
  source: 4*exp(x)*sin(2*y)*cos(z)
  exact: &u exp(x)*sin(2*y)*cos(z)
  boundary:
    all: {dirichlet: *u}

expect:
  status: converged
  max_iterations: 12
  max_error: 7e-4
