problem:
  grid: {cells: [6, 5]}
  diffusion: 1 + x
  source: y
  boundary: {x_min: {dirichlet: 1}, y_max: {neumann: x}}
solver: {rtol: 1e-12}
