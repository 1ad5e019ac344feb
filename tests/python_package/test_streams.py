"""Order on the library's current stream, and its captured graphs."""

import contextlib
from pathlib import Path

import numpy as np
import pygraphsolve as gs
import pytest
from numpy.testing import assert_allclose
from systems import diffusion_answer, poisson, random, residual

K, B = random(24, 32), random(24, 32, seed=1)


@contextlib.contextmanager
def on_new_stream(streamed):
    cuda = streamed.module.cuda
    (cuda.synchronize if streamed.name == "torch" else cuda.runtime.deviceSynchronize)()
    with cuda.stream(cuda.Stream()) if streamed.name == "torch" else cuda.Stream(non_blocking=True):
        yield


def captured(streamed, work):
    """Returns a function that launches the graph, and what `work` returned."""
    cuda = streamed.module.cuda
    if streamed.name == "torch":
        graph = cuda.CUDAGraph()
        with cuda.graph(graph):
            value = work()
        return graph.replay, value
    with on_new_stream(streamed):
        cuda.get_current_stream().begin_capture()
        try:
            value = work()
        finally:
            graph = cuda.get_current_stream().end_capture()
    return graph.launch, value


def test_a_solve_and_an_update_come_after_the_streams_work(streamed):
    k, b, ballast = streamed.array(K), streamed.array(B), streamed.array(random(4000, 4000))
    solver = gs.Solver(gs.Grid([32, 24], diffusion=k))
    with on_new_stream(streamed):
        for step in (2, 3, 4):
            for array, change in ((k, solver.update if step < 4 else solver.refresh), (b, lambda: None)):
                for _ in range(10):
                    ballast @ ballast
                array += 1
                change()
            assert_allclose(
                streamed.host(solver.solve(b).x), diffusion_answer(K + step - 1, B + step - 1), rtol=1e-6
            )


def test_a_captured_step_on_a_grid(streamed):
    k, b, solid = streamed.array(K), streamed.array(B), streamed.array(K < 0)
    solver = gs.Solver(gs.Grid([32, 24], diffusion=k, solid=solid))

    def step():
        k[...] += 1
        solver.update(diffusion=k)
        result = solver.solve(2 * b)
        return result, result.x * 0.5

    launch, (result, x) = captured(streamed, step)
    for n in (1, 2):
        b += 1
        launch()
        assert result.status == "converged" and len(result.history) == result.iterations + 1
        assert_allclose(streamed.host(x), diffusion_answer(K + n, B + n), rtol=1e-6)
    solid[3, 4] = True
    launch()
    assert x[3, 4] == 0
    solver.update()
    launch()
    with pytest.warns(gs.SolverWarning, match="Capture it again"):
        assert result.status == "stale_graph"


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_captured_step_with_a_matrix(streamed, dtype):
    a, b = poisson(40), random(1600)
    values, x = streamed.array(a.data.astype(dtype)), streamed.array(0 * b)
    solver = gs.Solver((values, streamed.array(a.indices), streamed.array(a.indptr)))
    rhs = streamed.array(b)

    def step():
        solver.update(values=values)
        return solver.solve(rhs, x, out=x)

    launch, result = captured(streamed, step)
    for scale in (2, 4):
        values *= 2
        launch()
        assert result.converged and residual(scale * a, b, streamed.host(x)) <= 1e-8


def test_a_captured_update_refuses_another_array(streamed):
    k, other = streamed.array(K), streamed.array(K)
    solver = gs.Solver(gs.Grid([32, 24], diffusion=k))

    def step():
        other[...] += 1
        with pytest.raises(gs.InputError, match="same arrays"):
            solver.update(diffusion=other)

    captured(streamed, step)


def test_new_results_in_a_loop_record_nothing(streamed):
    solver, b = gs.Solver(gs.Grid([32, 24], diffusion=K)), streamed.array(B)
    counts = []
    for _ in range(12):
        result = solver.solve(2 * b)
        counts.append(solver._engine.native.captures())
    assert counts[5] == counts[-1]
    assert_allclose(streamed.host(result.x), diffusion_answer(K, 2 * B), rtol=1e-6)


def test_cusparse_is_loaded_when_it_is_needed(gpu):
    a, b = poisson(30), random(900)
    assert residual(a, b, gs.Solver(a, spmv="cusparse").solve(b).x) <= 1e-8
    assert "libcusparse" in Path("/proc/self/maps").read_text()


def test_an_interrupt_does_not_reach_a_later_captured_solve(streamed, interrupt_soon):
    k = streamed.array(np.zeros((1000, 1000)))
    solver = gs.Solver(gs.Grid([1000, 1000], reaction=k), method="jacobi", max_iterations=10**9)
    b = k + 1
    launch, result = captured(streamed, lambda: (solver.refresh(), solver.solve(b))[1])
    interrupt_soon()
    with pytest.raises(KeyboardInterrupt):
        solver.solve(b)
    k += 1e7
    launch()
    assert result.status == "converged" and result.iterations > 1
