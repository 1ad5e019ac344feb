"""Times pygraphsolve beside SciPy, PyAMG and CuPy, and its calls beside the same calls in C++."""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pygraphsolve as gs
import scipy.sparse as sp
import scipy.sparse.linalg

RTOL = 1e-8
MOST_ITERATIONS = 20000

# It sets up, and returns a function that solves.
Contender = Callable[[], Callable[[], Any]]


def has_gpu() -> bool:
    return find_spec("cupy") is not None and gs.Solver(np.eye(1)).device == "gpu"


def diffusion_matrix(k: Any) -> Any:
    """That of gs.Grid(cells, diffusion=k), built with SciPy alone."""
    a = sp.csr_matrix((k.size, k.size))
    for axis, n in enumerate(k.shape):
        # Half of a wall's face lies outside, and has no resistance.
        resistance = np.pad(1 / k, [(1, 1) if along == axis else (0, 0) for along in range(k.ndim)])
        faces = 2 * n**2 / (np.delete(resistance, 0, axis) + np.delete(resistance, -1, axis))
        difference = sp.diags([1.0, -1.0], [0, -1], shape=(n + 1, n))
        gradient = sp.kron(sp.kron(sp.identity(n**axis), difference), sp.identity(n ** (k.ndim - 1 - axis)))
        a += gradient.T @ sp.diags(faces.ravel()) @ gradient
    a.eliminate_zeros()
    a.sum_duplicates()
    return a


def contenders(a: Any, k: Any, b: Any) -> Iterator[tuple[str, Contender]]:
    def with_jacobi(cg: Any, matrix: Any, diags: Any, rhs: Any) -> Callable[[], Any]:
        m = diags(1 / matrix.diagonal()).tocsr()
        return lambda: cg(matrix, rhs, rtol=RTOL, maxiter=MOST_ITERATIONS, M=m)[0]

    def with_pyamg(method: str) -> Callable[[], Any]:
        import pyamg

        return partial(getattr(pyamg, method)(a).solve, b, tol=RTOL, accel="cg")

    def with_graphsolve(matrix: Any, rhs: Any, device: str) -> Callable[[], Any]:
        solver = gs.Solver(matrix, rtol=RTOL, device=device)
        return lambda: solver.solve(rhs).x

    yield "SciPy's CG, Jacobi", partial(with_jacobi, scipy.sparse.linalg.cg, a, sp.diags, b)
    if find_spec("pyamg"):
        yield "PyAMG's CG, aggregation", partial(with_pyamg, "smoothed_aggregation_solver")
        yield "PyAMG's CG, classical", partial(with_pyamg, "ruge_stuben_solver")
    yield "GraphSolve on the CPU, matrix", partial(with_graphsolve, a, b, "cpu")
    yield "GraphSolve on the CPU, grid", partial(with_graphsolve, gs.Grid(k.shape, diffusion=k), b, "cpu")
    if has_gpu():
        import cupy
        import cupyx.scipy.sparse as gpu_sp
        from cupyx.scipy.sparse.linalg import cg

        gpu_a, gpu_b, grid = gpu_sp.csr_matrix(a), cupy.array(b), gs.Grid(k.shape, diffusion=cupy.array(k))
        yield "CuPy's CG, Jacobi", partial(with_jacobi, cg, gpu_a, gpu_sp.diags, gpu_b)
        yield "GraphSolve, SciPy's matrix and NumPy's b", partial(with_graphsolve, a, b, "gpu")
        yield "GraphSolve, CuPy's matrix", partial(with_graphsolve, gpu_a, gpu_b, "gpu")
        yield "GraphSolve, grid of CuPy's arrays", partial(with_graphsolve, grid, gpu_b, "gpu")


def median_ms(work: Callable[[], Any], repeat: int, must_warm_up: bool) -> tuple[float, Any]:
    """Long work is repeated less, and needs no warm-up unless it compiles kernels at its first use."""
    times: list[float] = []
    while len(times) <= repeat and sum(times[must_warm_up:]) < 2000:
        start = time.perf_counter()
        value = work()
        if hasattr(value, "get"):
            value.device.synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:] or times), value


def print_peers(cells: int, repeat: int) -> None:
    print("| Grid | Solver | Set-up, ms | Solve, ms | True residual |\n|---|---|---|---|---|")
    for dimensions in (2, 3):
        grid = gs.Grid([round(cells ** (1 / dimensions))] * dimensions)
        k = np.where(sum((at - 0.5) ** 2 for at in grid.centres()) < 0.25**2, 1000.0, 1.0)
        a, b = diffusion_matrix(k), np.random.default_rng(0).normal(size=k.size)
        for name, set_up in contenders(a, k, b):
            set_up_ms, solve = median_ms(set_up, repeat, "CuPy" in name)
            solve_ms, x = median_ms(solve, repeat, "CuPy" in name)
            residual = np.linalg.norm(b - a @ (x.get() if hasattr(x, "get") else x)) / np.linalg.norm(b)
            print(
                f"| {k.shape[0]}^{dimensions} | {name} | {set_up_ms:.1f} | {solve_ms:.1f} | {residual:.1e} |",
                flush=True,
            )


def median_us(call: Callable[[], Any], repeat: int) -> float:
    times, last_result = [], [None]
    for _ in range(repeat):
        start = time.perf_counter()
        # The last x stays alive meanwhile, as in a user's loop, so the new one has another address.
        last_result[0] = call()
        times.append(1e6 * (time.perf_counter() - start))
    return statistics.median(times)


def solves_us(solver: gs.Solver, b: Any, repeat: int) -> Iterator[tuple[str, float]]:
    import cupy

    yield "CuPy", median_us(partial(solver.solve, cupy.array(b)), repeat)
    if find_spec("torch"):
        import torch

        yield "PyTorch", median_us(partial(solver.solve, torch.tensor(b, device="cuda")), repeat)
    if find_spec("jax"):
        import jax

        jax.config.update("jax_enable_x64", True)
        steps, given = 20, jax.numpy.array(b)
        once = jax.jit(lambda rhs: solver.solve(rhs).x)
        scan = jax.jit(lambda rhs: jax.lax.scan(lambda x, _: (once(rhs + 0 * x), None), rhs, length=steps)[0])
        yield "JAX", median_us(partial(solver.solve, given), repeat)
        yield "JAX, compiled", median_us(lambda: once(given).block_until_ready(), repeat)
        yield (
            "JAX, a step of a scan",
            median_us(lambda: scan(given).block_until_ready(), repeat // steps) / steps,
        )


def print_floor_of_jax(repeat: int) -> None:
    import jax

    one, add = jax.numpy.ones(1), jax.jit(lambda value: value + 1)
    us = median_us(lambda: add(one).block_until_ready(), repeat)
    print(f"JAX takes {us:.1f} µs to add two numbers and wait")


def print_calls(solverbench: str, repeat: int) -> None:
    command = [solverbench, "--table", "calls", "--repeat", str(repeat), "--json"]
    rows = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["tables"]["calls"][
        "rows"
    ]
    print(
        "| Grid | Preconditioner | Arrays | C++, µs | Python, µs | Beyond C++, µs |\n|---|---|---|---|---|---|"
    )
    for row in rows:
        size, preconditioner = row["case"].split()
        side, dimensions = map(int, size.split("^"))
        shape = (side,) * dimensions
        solver = gs.Solver(gs.Grid(shape), preconditioner=preconditioner)
        for name, us in solves_us(solver, np.ones(shape), repeat):
            native = row["solve_us"]
            print(
                f"| {size} | {preconditioner} | {name} | {native:.1f} | {us:.1f} | {us - native:.1f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["peers", "calls"])
    parser.add_argument("--cells", type=int, default=2**20, help="of each grid in the table of peers")
    parser.add_argument(
        "--repeat", type=int, default=5, help="the table of calls takes a hundred times as many"
    )
    parser.add_argument("--solverbench", default="build/solverbench", help="it times the calls in C++")
    arguments = parser.parse_args()
    print(*gs.devices(), sep="\n")
    if arguments.table == "peers":
        print_peers(arguments.cells, arguments.repeat)
    elif has_gpu():
        print_calls(arguments.solverbench, 100 * arguments.repeat)
        if find_spec("jax"):
            print_floor_of_jax(100 * arguments.repeat)
    else:
        parser.error("the table of calls needs a GPU and CuPy")


if __name__ == "__main__":
    main()
