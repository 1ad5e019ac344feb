problem: {grid: {cells: [8]}, source: k^2*sin(k*x), exact: &u sin(k*x), boundary: {all: {dirichlet: *u}}}
refinement: {tolerance: 1e-2}
sweep: {parameters.k: [5]}
expect: {max_cells: 8}   # missed, so that the report lists something
