# Diffusion in a round pipe, in cylindrical coordinates: x is the radius, y the angle and z the length.
# The cells crowd towards the pipe's wall. The axis r = 0 needs no condition, because its faces have no area.

problem:
  grid:
    cells: [24, 32, 24]
    coordinates: cylindrical
    edges:
      x: tanh(1.5*s) / tanh(1.5)
    upper: [1, 2*pi, 2]
  exact: (1 - x^2) * (1 + x*cos(y)) * sin(pi*z/2)
  source: (4 + 8*x*cos(y) + (pi/2)^2 * (1 - x^2) * (1 + x*cos(y))) * sin(pi*z/2)
  boundary:
    all: {dirichlet: 0}
    y: periodic

expect:
  status: converged
  max_iterations: 20
  max_error: 0.002
