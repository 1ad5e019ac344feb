"""Imports, the command, threads, signals and ranks."""

import doctest
import os
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pygraphsolve as gs
import pytest
from systems import poisson, random, residual

HERE = Path(__file__).parent
# Jacobi's method would take days for this.
ENDLESS = {"method": "jacobi", "max_iterations": 10**9}


def python(code):
    outcome = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert (outcome.returncode, outcome.stdout.strip()) == (0, "converged"), outcome.stderr


SOLVE = "print(gs.Solver(gs.Grid([40, 40], source=1)).solve().status)"


def test_it_needs_only_numpy():
    hidden = "sys.modules.update(scipy=None, torch=None, jax=None, cupy=None)"
    python(f"import sys; {hidden}; import pygraphsolve as gs; {SOLVE}")


@pytest.mark.parametrize("order", ["pygraphsolve torch jax cupy", "cupy jax torch pygraphsolve"])
def test_imports_in_any_order(order):
    names = [name for name in order.split() if find_spec(name)]
    python(f"import {', '.join(names)}; gs = pygraphsolve; {SOLVE}")


def test_a_child_of_fork_can_solve():
    python("""if True:
        import os, signal, pygraphsolve as gs
        def solve():
            return gs.Solver(gs.Grid([400, 400], source=1), device="cpu", threads=2).solve().status
        solve()
        if os.fork() == 0:
            signal.alarm(20)
            print(solve())
        else:
            os.wait()
    """)


def test_the_docstrings_example():
    assert tuple(doctest.testmod(gs)) == (0, 3)


def test_the_command(tmp_path):
    program = shutil.which(
        "solverapp", path=os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    )
    (tmp_path / "c.yaml").write_text("problem: {grid: {cells: [9]}, source: 1}")
    outcome = subprocess.run([program, "--config", "c.yaml"], cwd=tmp_path, capture_output=True, text=True)
    assert outcome.returncode == 0 and "converged" in outcome.stdout
    assert subprocess.run([program, "--config", "absent.yaml"], capture_output=True).returncode == 2


def test_threads_may_share_a_solver():
    a = poisson(30)
    solver = gs.Solver(a)

    def solve(n):
        b = random(900, seed=n)
        return residual(n * a, b, solver.replace(values=n * a.data).solve(b).x)

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(solve, range(1, 30))) <= 1e-8


def test_ctrl_c_stops_a_solve_and_leaves_the_solver_usable(interrupt_soon):
    solver, b = gs.Solver(gs.Grid([1000, 1000]), **ENDLESS), np.ones((1000, 1000))
    interrupt_soon()
    with pytest.raises(KeyboardInterrupt):
        solver.solve(b)
    solver.update(reaction=1e7)
    result = solver.solve(b)
    assert result.status == "converged" and result.iterations > 1


def test_ctrl_c_stops_a_run(interrupt_soon):
    interrupt_soon()
    with pytest.raises(KeyboardInterrupt):
        gs.run({"problem": {"grid": {"cells": [1000, 1000]}, "source": 1}, "solver": ENDLESS})


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_ranks(device, request):
    if device == "gpu":
        request.getfixturevalue("gpu")
    if not find_spec("mpi4py") or not shutil.which("mpiexec"):
        pytest.skip("there is no MPI")
    command = [HERE.parent / "run_ranks", "3", sys.executable, "-m", "mpi4py", HERE / "on_ranks.py", device]
    outcome = subprocess.run(command, capture_output=True, text=True)
    assert (outcome.returncode, outcome.stdout.count("done")) == (0, 3), outcome.stderr
