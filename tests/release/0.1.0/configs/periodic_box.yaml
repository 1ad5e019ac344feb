# A box that is periodic along all three axes, as in a turbulence code. The solution has zero mean.

problem:
  grid:
    cells: [48, 48, 48]
    upper: [2*pi, 2*pi, 2*pi]
  source: (sin(x) - cos(x)^2 + 5) * exp(sin(x)) * cos(y) * sin(2*z)
  exact: exp(sin(x)) * cos(y) * sin(2*z)
  boundary:
    all: periodic

expect:
  status: converged
  max_iterations: 12
  max_error: 1.3e-2
