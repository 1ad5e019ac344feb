# The pressure equation of a two-phase flow: an air bubble in a closed tank of water.
#   -div(grad p / density) = source, with no flux through any wall.
# The pressure is defined only up to a constant; the solver returns the one with zero mean.

parameters:
  water: 1000          # densities
  air: 1
  radius: 0.2

problem:
  grid:
    cells: [128, 256]
    upper: [1, 2]
  diffusion: 1 / if(hypot(x - 0.5, y - 0.6) < radius, air, water)
  source: cos(pi*x) * cos(pi*y/2)      # must sum to zero in a closed tank
  boundary:
    all: {neumann: 0}

expect:
  status: converged
  max_iterations: 18
