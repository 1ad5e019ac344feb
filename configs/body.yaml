# Potential flow round a cylinder, on a grid that is fine near it and grows towards the far walls.
#   -div(grad phi) = 0 outside the body, which nothing flows through. The velocity is grad phi.

parameters:
  radius: 0.5
  reach: 8             # from the centre to the walls
  growth: 3.5          # the outermost cells are cosh(growth) times as wide as the innermost

problem:
  grid:
    cells: [160, 128]
    edges:             # s runs from 0 to 1 along the axis
      x: reach * sinh(growth*(2*s - 1)) / sinh(growth)
      y: reach * sinh(growth*(2*s - 1)) / sinh(growth)
  solid: hypot(x, y) < radius
  exact: &stream x * (1 + radius^2 / (x^2 + y^2))
  boundary:
    all: {dirichlet: *stream}

expect:
  status: converged
  max_iterations: 20
  max_error: 0.07      # the body is a staircase of cells
