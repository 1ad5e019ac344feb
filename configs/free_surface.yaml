# The pressure in water under a wavy free surface. The air cells are fixed at the atmosphere's pressure.
#   -div(grad p / density) = 0, and the floor carries the water's weight.

parameters:
  density: 1000
  gravity: 9.81
  atmosphere: 101325

problem:
  grid: {cells: [192, 96], upper: [2, 1]}
  face_diffusion: 1 / density          # a staggered code would give one array for each axis
  fixed:
    where: y > 0.6 + 0.1*cos(2*pi*x)
    value: atmosphere
  boundary:
    all: {neumann: 0}
    x: periodic
    y_min: {neumann: gravity}          # the outward derivative of p, over the density

expect:
  status: converged
  max_iterations: 14
