#pragma once

#include "apps/solverbench/table.hpp"
#include "apps/solverbench/workbench.hpp"

namespace graphsolve::bench {

/// Unpreconditioned CG on Poisson: matrix-free, as CSR, and from library calls.
Table cg_table(Executor& executor, const Settings& settings);

/// CG with geometric multigrid on Poisson and on the bubble, to a true relative residual of 1e-8.
Table multigrid_table(Executor& executor, const Settings& settings);

/// Separable grids with default options, beside a bare cuFFT solve and the bandwidth floor.
Table separable_table(Executor& executor, const Settings& settings);

/// The transform by each of its routes and in each arithmetic: the evidence for its choice.
Table routes_table(Executor& executor, const Settings& settings);

/// Bubbles, obstacles, a free surface and stretched cells, with default options.
Table rough_table(Executor& executor, const Settings& settings);

/// A captured `enqueue_update` and solve, after all drops or bubbles have been replaced.
Table moving_table(Executor& executor, const Settings& settings);

/// The systems of `multigrid_table` given only as CSR, and any matrix files.
Table algebraic_table(Executor& executor, const Settings& settings);

/// Stretched and distorted meshes, anisotropy, flow and elasticity, given only as CSR.
Table hard_table(Executor& executor, const Settings& settings);

/// What eight right-hand sides cost together.
Table columns_table(Executor& executor, const Settings& settings);

/// What `reproducible` costs each method.
Table reproducible_table(Executor& executor, const Settings& settings);

/// The sharp peak and the steep wave front, adaptive and uniform.
Table refinement_table(Executor& executor, const Settings& settings);

/// What the public Solver costs its caller: patching, enqueueing, and arrays outside device memory.
Table embedding_table(Executor& executor, const Settings& settings);

/// Single calls, which python_tables.py repeats from Python.
Table calls_table(Executor& executor, const Settings& settings);

/// What `enqueue_update` adds to a captured solve, on a grid and as CSR with AMG.
Table update_table(Executor& executor, const Settings& settings);

/// Iterations and time of a step with each order of extrapolation.
Table extrapolation_table(Executor& executor, const Settings& settings);

/// Multigrid CG with the same box on every rank, against that box alone.
Table scaling_table(Executor& executor, const Settings& settings);

/// The CPU executor against the memory's bandwidth, and reading a matrix.
Table host_table(Executor& executor, const Settings& settings);

/// Both CSR kernels over row lengths: the evidence for `choose_spmv`.
Table spmv_table(Executor& executor, const Settings& settings);

}  // namespace graphsolve::bench
