"""Compiled solves, and gradients against finite differences of the solver itself."""

import gc

import numpy as np
import pygraphsolve as gs
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.linalg import spsolve
from systems import GRIDS, MATRICES, convection, diffusion_answer, matrix_case, poisson, random

jax = pytest.importorskip("jax")
check_grads = pytest.importorskip("jax.test_util").check_grads
pytestmark = pytest.mark.filterwarnings("ignore:b was projected", "ignore:.*rounding_limit")
EXACT = {"rtol": 1e-13, "precision": "double"}
K, B = random(6, 8), random(6, 8, seed=1)


@pytest.mark.parametrize("name", GRIDS)
def test_gradients_of_grids(xla, name):
    make, shape, shapes = GRIDS[name]
    inputs = [xla.array(random(*size, seed=n)) for n, size in enumerate([shape, *shapes])]
    solve = jax.jit(lambda b, *arrays: gs.Solver(make(*arrays), **EXACT).solve(b).x)
    check_grads(solve, inputs, order=2 if name in ("plain", "two rooms") else 1)


@pytest.mark.parametrize("name", MATRICES)
def test_gradients_of_matrices(xla, name):
    pattern, spread, parameters = matrix_case(name)
    solver = gs.Solver((spread @ parameters, pattern.indices, pattern.indptr), **EXACT)
    solve = jax.jit(lambda b, parameters: solver.replace(values=spread @ parameters).solve(b).x)
    inputs = [xla.array(random(pattern.shape[0], seed=2)), xla.array(parameters)]
    check_grads(solve, inputs, order=2 if name == "sealed" else 1)


def test_gradients_without_jit(xla):
    a = convection(3)
    check_grads(
        lambda k, b: gs.Solver(gs.Grid([8, 6], diffusion=k), **EXACT).solve(b).x,
        [xla.array(K), xla.array(B)],
        order=1,
    )
    check_grads(lambda b: gs.gmres(a, b, rtol=1e-13)[0], [xla.array(random(9))], order=1)
    dense, b = xla.array(a.toarray()), random(9)
    assert_allclose(
        jax.jacrev(lambda a: gs.Solver(a, **EXACT).solve(b).x)(dense),
        jax.jacrev(lambda a: jax.numpy.linalg.solve(a, b))(dense),
        atol=1e-10,
    )


def test_a_compiled_step_with_an_update(xla):
    solver = gs.Solver(gs.Grid([8, 6]))

    @jax.jit
    def step(k, b, guess):
        solver.update(diffusion=k)
        result = solver.solve(b, guess)
        return result.x, result.converged, result.iterations

    for k in (K, 3 * K + B):
        expected = diffusion_answer(k, B)
        x, converged, iterations = step(k, B, B)
        assert converged and iterations > 0
        assert_allclose(x, expected, rtol=1e-6)
        assert step(k, B, expected)[2] == 0
    assert "custom_call" in step.lower(K, B, B).as_text()


def test_scan_and_vmap(xla):
    a, b = poisson(5), random(3, 25)
    solver = gs.Solver(tuple(map(xla.array, (a.data, a.indices, a.indptr))))
    assert_allclose(jax.vmap(lambda b: solver.solve(b).x)(b), spsolve(a, b.T).T, rtol=1e-6)
    twice = jax.lax.scan(lambda u, _: (solver.solve(u).x, None), xla.array(b[0]), length=2)[0]
    assert_allclose(twice, spsolve(a, spsolve(a, b[0])), rtol=1e-6)
    scaled = jax.jit(jax.vmap(lambda scale: solver.replace(values=scale * a.data).solve(b[0]).x))
    assert_allclose(scaled(np.array([1.0, 2])), np.outer([1, 0.5], spsolve(a, b[0])), rtol=1e-6)
    assert_allclose(solver.solve(b[0]).x, spsolve(a, b[0]), rtol=1e-6)


def test_a_compiled_function_keeps_its_solver_alive(xla):
    a, b = poisson(5), xla.array(random(25))
    compiled = jax.jit(lambda b: gs.cg(a, b, rtol=1e-9)).lower(b).compile()
    gc.collect()
    x, info = compiled(b)
    assert info == 0
    assert_allclose(x, spsolve(a, np.asarray(b)), rtol=1e-6)


def test_floats_by_default(xla):
    with jax.enable_x64(False):
        gradient = jax.jit(
            jax.grad(lambda scale: gs.Solver(gs.Grid([8, 6], diffusion=scale * K)).solve(B).x.sum())
        )(1.0)
    assert gradient.dtype == np.float32
    assert_allclose(gradient, -diffusion_answer(K, B).sum(), rtol=1e-4)


def test_failures_in_a_compiled_function_are_not_lost(xla):
    solver = gs.Solver(gs.Grid([8, 6]), preconditioner="none", max_iterations=1)
    converged = jax.jit(lambda k: solver.replace(diffusion=k).solve(B).converged)
    with pytest.warns(gs.SolverWarning, match="max_iterations"):
        assert not converged(K)
    with pytest.raises(Exception, match="diffusion"):
        converged(-K).block_until_ready()
    with pytest.raises(gs.InputError, match="indices"):
        jax.jit(lambda columns: gs.Solver((np.ones(1), columns, np.arange(2))))(np.zeros(1, int))


def test_compiled_and_plain_solves_in_turn(xla):
    solver, b = gs.Solver(gs.Grid([256, 256])), xla.array(np.ones(256 * 256))
    compiled = jax.jit(lambda b: solver.solve(b).x)
    results = [(compiled(jax.numpy.cos(0 * b) * n), solver.solve(b).x) for n in range(12)]
    assert_allclose(results[-1][0], 11 * results[-1][1], rtol=1e-7)


def test_compressed_columns_are_not_taken_for_rows(xla):
    from jax.experimental.sparse import CSC

    with pytest.raises(gs.InputError, match="CSC"):
        gs.Solver(CSC.fromdense(xla.array(convection(3).toarray())))
