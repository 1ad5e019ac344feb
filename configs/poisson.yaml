# Poisson's equation on the unit square, with a Gaussian bump as its known solution.
#   solverapp --config configs/poisson.yaml

parameters:            # named constants for the formulas
  alpha: 100           # the bump's sharpness

problem:               # reaction*u - div(diffusion*grad u) = source
  grid:
    cells: [256, 256]
  diffusion: 1
  source: 4*alpha*(1 - alpha*((x - 0.4)^2 + (y - 0.6)^2)) * exp(-alpha*((x - 0.4)^2 + (y - 0.6)^2))
  exact: &bump exp(-alpha*((x - 0.4)^2 + (y - 0.6)^2))    # optional: the report then gives the error
  boundary:
    all: {dirichlet: *bump}

solver:
  method: cg
  preconditioner: multigrid # try none or jacobi; auto would take the transform here, which needs one pass
  rtol: 1e-8

execution:
  device: auto         # a GPU if there is one
  mode: auto           # loop: the whole solve is one graph launch. Try replay or stream

# output:
#   solution: [u.npy, u.png, u.vti]   # for NumPy, with shape (ny, nx); a picture; for ParaView
#   html: report.html                 # charts and pictures on one page
#   report: report.json

expect:                # optional: makes this file a regression case
  status: converged
  max_error: 3.82e-4
