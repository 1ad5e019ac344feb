# The heat equation: a hot spot spreads in a plate. Its edges follow the known solution.
#   du/dt - div(diffusion*grad u) = 0

parameters:
  k: 0.1

problem:
  grid:
    cells: [128, 128]
    lower: [-1, -1]
    upper: [1, 1]
  diffusion: k
  exact: &u 0.1/(t + 0.1) * exp(-(x^2 + y^2) / (4*k*(t + 0.1)))
  boundary:
    all: {dirichlet: *u}

time:
  initial: *u
  end: 1
  step: 0.02*(t + 0.1)   # grows as the spot widens; each new size patches the graph
  scheme: crank_nicolson

# output:
#   solution: heat.vti
#   every: 20            # also heat_000020.vti, heat_000040.vti, ..., and heat.pvd for ParaView

expect:
  status: converged
  max_iterations: 10
  max_error: 2e-5
