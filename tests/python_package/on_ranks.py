"""Runs on three ranks, on the device that its argument names."""

import sys

import numpy as np
import pygraphsolve as gs
import pytest
from mpi4py import MPI
from numpy.testing import assert_allclose
from scipy.sparse.linalg import spsolve
from systems import convection, diffusion_answer, random

comm, device = MPI.COMM_WORLD, sys.argv[1]

k, b = random(20, 30), random(20, 30, seed=1)
own = slice(*[0, 3, 12, 20][comm.rank : comm.rank + 2])
box = {"first": [0, own.start], "cells": [30, own.stop - own.start]}
with gs.Solver(gs.Grid([30, 20], box=box), comm=comm, device=device) as solver:
    solver.update(diffusion=k[own])
    assert_allclose(solver.solve(b[own]).x, diffusion_answer(k, b)[own], rtol=1e-6)
    with pytest.raises(gs.InputError, match="rank 1: b has shape"):
        solver.solve(b if comm.rank == 1 else b[own])
    with pytest.raises(gs.InputError, match=r"rank 2.*diffusion"):
        solver.update(diffusion=k[own] * (-1 if comm.rank == 2 else 1))
    assert_allclose(solver.solve(b[own]).x, diffusion_answer(k, b)[own], rtol=1e-6)

a, b = convection(20), random(400, 2)
own = slice(*[0, 150, 150, 400][comm.rank : comm.rank + 2])
with gs.Solver(a[own], comm=comm, device=device, rtol=1e-10) as solver:
    solver.update(values=2 * a[own].data)
    assert_allclose(solver.solve(b[own]).x, spsolve(2 * a, b)[own], rtol=1e-6)
    with pytest.raises(gs.InputError, match="rank 1 has 1 right-hand sides"):
        solver.solve(b[own, 0] if comm.rank else b[own])
with pytest.raises(gs.InputError, match="rank 1: unknown null_space"):
    gs.Solver(a[own], comm=comm, null_space="all" if comm.rank else "auto")
with pytest.raises(gs.InputError, match="400 columns"):
    gs.Solver(a[:100], comm=comm, device=device)
with pytest.raises(gs.InputError, match="rank 0: unknown keyword"):
    gs.Solver(a[own], comm=comm, **{"rtol" if comm.rank else "tol": 1e-5})

report = gs.run(
    {"problem": {"grid": {"cells": [30, 30]}, "source": 1}, "execution": {"device": device}}, comm=comm
)
assert (report["ranks"], report["status"]) == (3, "converged")
assert np.isfinite(report["relative_residual"])
print("done")
