# Pressure in the pores of a bed of grains, driven from an inlet in the left wall to the open right one.
# Pores that the grains close off are sealed regions: the solver finds them, and the report counts them.

parameters:
  porosity_level: 0.35   # a lower level gives thicker grains and more closed pores

problem:
  grid: {cells: [48, 40, 40], upper: [1.2, 1, 1]}
  solid: >
    sin(23*x + 3*sin(11*y)) * sin(19*y + 3*sin(13*z)) + sin(21*z + 3*sin(17*x)) * cos(15*x - 9*y) + 0.5
    > porosity_level
  boundary:
    all: {neumann: 0}
    x_min:               # a*p + b*dp/dn = value: p = 1 inside the inlet, and no flux round it
      robin:
        a: &inlet hypot(y - 0.5, z - 0.5) < 0.3
        b: hypot(y - 0.5, z - 0.5) >= 0.3
        value: *inlet
    x_max: {dirichlet: 0}

expect:
  status: converged
  max_iterations: 25
