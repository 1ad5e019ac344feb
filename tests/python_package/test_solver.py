"""Grids, updates, results and configurations."""

import gc
import json
import pickle
import weakref
import xml.etree.ElementTree as ElementTree
from importlib.metadata import version

import numpy as np
import pygraphsolve as gs
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.sparse.linalg import spsolve
from systems import GRIDS, diffusion_answer, poisson, random, residual

K, B = random(6, 8), random(6, 8, seed=1)


def test_second_order_with_every_kind_of_wall():
    errors = []
    for n in (16, 32):
        x, y = gs.Grid([2 * n, n], upper=[2, 1]).centres()
        along_x, along_y = x[0], y[:, 0]
        boundary = {
            "x_min": {"dirichlet": along_y**2},
            "x_max": {"neumann": np.cos(2)},
            "y_min": {"neumann": 0},
            "y_max": {"robin": {"a": 2, "b": 1, "value": 2 * (np.sin(along_x) + 1) + 2}},
        }
        exact = np.sin(x) + y**2
        grid = gs.Grid(
            [2 * n, n], upper=[2, 1], reaction=3, boundary=boundary, source=3 * exact + np.sin(x) - 2
        )
        errors.append(abs(gs.Solver(grid).solve().x - exact).max())
    assert errors[1] < min(errors[0] / 3.7, 1e-3)


def as_config(value, folder):
    if isinstance(value, dict):
        return {key: as_config(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [as_config(item, folder) for item in value]
    if not isinstance(value, np.ndarray) or value.ndim == 0:
        return value
    file = folder / f"{len(list(folder.iterdir()))}.npy"
    np.save(file, value)
    return {"file": file}


@pytest.mark.filterwarnings("ignore:b was projected")
@pytest.mark.parametrize("name", GRIDS)
def test_a_grid_means_what_a_configuration_does(name, tmp_path, monkeypatch):
    make, shape, shapes = GRIDS[name]
    arrays, b = [random(*size, seed=n) for n, size in enumerate(shapes)], random(*shape)
    x = gs.Solver(make(*arrays), rtol=1e-12).solve(b).x
    monkeypatch.setattr(gs, "Grid", lambda cells, **keys: {"cells": cells, **keys})
    problem = as_config({**make(*arrays), "source": b}, tmp_path)
    problem["grid"] = {
        key: problem.pop(key) for key in ("cells", "upper", "edges", "coordinates") if key in problem
    }
    report = gs.run({"problem": problem, "solver": {"rtol": 1e-12}, "output": {"solution": tmp_path / "x.npy"}})
    assert report["status"] == "converged"
    assert_allclose(x, np.load(tmp_path / "x.npy"), atol=1e-10)


def test_updates_of_a_grid(mutable):
    k, b = mutable.array(K), mutable.array(B)
    solver = gs.Solver(gs.Grid([8, 6]))
    for change, expected in (
        (lambda: solver.update(diffusion=k), K),
        (solver.update, K + 1),
        (solver.refresh, K + 2),
        (lambda: solver.update(gs.Grid([8, 6], diffusion=2)), 2 + 0 * K),
    ):
        change()
        assert_allclose(mutable.host(solver.solve(b).x), diffusion_answer(expected, B), rtol=1e-6)
        k[...] += 1


def test_a_refresh_follows_an_array_that_was_converted(mutable):
    solid = mutable.array(K > 1.9)
    solver = gs.Solver(gs.Grid([8, 6], solid=solid))
    solid[2, 3] = True
    solver.refresh()
    assert_allclose(
        solver.solve(B).x, gs.Solver(gs.Grid([8, 6], solid=mutable.host(solid))).solve(B).x, rtol=1e-6
    )
    assert solver.solve(B).x[2, 3] == 0


def test_a_refresh_never_writes_into_the_callers_array(mutable):
    k = mutable.array(K)
    solver = gs.Solver(gs.Grid([8, 6], diffusion=k))
    with pytest.raises(gs.InputError, match="diffusion"):
        solver.refresh(diffusion=2 * k)
    assert_allclose(mutable.host(k), K)


def test_updates_of_a_matrix(library):
    a, b = poisson(20), random(400)
    shifted = sp.csr_array(a + sp.diags_array(random(400)))
    solver = gs.Solver(a)
    other = solver.replace(values=library.array(shifted.data))
    for one, matrix in ((other, shifted), (solver, a), (other, shifted)):
        assert residual(matrix, b, one.solve(b).x) <= 1e-8
    solver.update(values=library.array(3 * a.data))
    assert residual(3 * a, b, solver.solve(b).x) <= 1e-8
    solver.update(poisson(3))
    assert_allclose(solver.solve(b[:9]).x, spsolve(poisson(3), b[:9]), rtol=1e-6)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "array"])
def test_a_refresh_of_a_matrix_in_any_format(layout):
    a, b = getattr(poisson(5), f"to{layout}")(), random(25)
    solver = gs.Solver(a)
    a *= 3
    solver.refresh()
    assert residual(3 * poisson(5), b, solver.solve(b).x) <= 1e-8


def test_a_cycle_through_a_preconditioner_is_collected():
    class Model:
        def __init__(self):
            self.solver = gs.Solver(poisson(3), preconditioner=self.jacobi)

        def jacobi(self, r):
            return r / 4

    model = Model()
    gc.collect()
    assert model.solver.solve(np.ones(9)).converged
    model = weakref.ref(model)
    gc.collect()
    assert model() is None


def test_after_a_bad_update_the_old_matrix_stays():
    a, b = poisson(5), random(25)
    solver = gs.Solver(a)
    with pytest.raises(gs.InputError, match="finite"):
        solver.update(values=a.data * np.nan)
    assert residual(a, b, solver.solve(b).x) <= 1e-8


def test_near_null_vectors_from_an_array():
    scales = random(6400) ** 2
    a, b = sp.diags_array(scales) @ poisson(80) @ sp.diags_array(scales), random(6400, seed=1)
    told = gs.Solver(a, preconditioner={"type": "amg", "near_null": 1 / scales}).solve(b)
    misled = gs.Solver(a, preconditioner={"type": "amg", "near_null": np.ones(6400)}).solve(b)
    assert told.iterations < misled.iterations / 2


@pytest.mark.parametrize("preconditioner", ["amg", "none"])
def test_each_result_keeps_its_own_history(preconditioner):
    a, b = poisson(120), random(14400)
    solver = gs.Solver(a, preconditioner=preconditioner)
    first, second = solver.solve(b), solver.solve(0 * b)
    assert (len(first.history), second.iterations) == (first.iterations + 1, 0)
    assert first.history[0] == 1
    assert repr(pickle.loads(pickle.dumps(first))) == repr(first)
    assert_allclose([first.history[-1], first.relative_residual], residual(a, b, first.x), rtol=1e-2)
    assert preconditioner == "none" or preconditioner in solver.choice
    for result in (first, second, solver.solve(np.column_stack([b, b]))):
        chart = ElementTree.fromstring(result._repr_svg_())
        assert len(chart.findall("{*}polyline")) == max(len(result.columns), 1)


def test_not_converging_warns_at_the_callers_line():
    with pytest.warns(gs.SolverWarning, match="max_iterations") as caught:
        result = gs.Solver(poisson(30), max_iterations=2, preconditioner="none").solve(random(900))
    assert (result.status, result.converged, caught[0].filename) == ("max_iterations", False, __file__)


def test_run_reads_a_file(tmp_path):
    file = tmp_path / "é.yaml"
    file.write_text(json.dumps({"problem": {"grid": {"cells": [8]}, "source": 1}, "expect": {"max_cells": 10}}))
    assert gs.run(file)["unknowns"] == 8
    with pytest.warns(gs.SolverWarning, match="missed"):
        assert gs.run(str(file), {"problem.grid.cells": [4, 3]})["unknowns"] == 12


def test_the_version_is_the_librarys():
    assert gs.__version__ == version("pygraphsolve")


def test_columns_of_a_matrix_each_have_their_own_result(library):
    side = 80
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    a = sp.kronsum(line, line, "csr")
    exact = np.random.default_rng(1).random((side**2, 9))
    exact[:, 2] = 0
    guess = np.zeros_like(exact)
    guess[:, 5] = exact[:, 5]
    result = gs.Solver(a, rtol=1e-11).solve(library.array(a @ exact), x0=library.array(guess))
    assert_allclose(library.host(result.x), exact, atol=1e-7)
    assert [column.iterations > 0 for column in result.columns] == [n not in (2, 5) for n in range(9)]
    assert [len(column.history) for column in result.columns] == [c.iterations + 1 for c in result.columns]


def test_arrays_stand_in_for_a_preconditioners_files():
    side = 12
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    a = sp.kronsum(line, line, "csr")
    b = np.ones(side**2)
    schur = gs.Solver(a, preconditioner={"type": "schur", "blocks": np.arange(side**2) < 3})
    assert schur.solve(b).converged
    assert "complement's 3" in schur.choice
    points = np.random.default_rng(1).random((side**2 // 2, 2))
    assert gs.Solver(a, preconditioner={"type": "amg", "coordinates": points}).solve(b).converged
    with pytest.raises(gs.InputError, match=r"coordinates has shape \(2, 72\)"):
        gs.Solver(a, preconditioner={"type": "amg", "coordinates": points.T})
    with pytest.raises(gs.InputError, match="blocks"):
        gs.Solver(a, preconditioner={"type": "amg", "blocks": "blocks.npy"})
