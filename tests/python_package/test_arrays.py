"""Matrices and vectors of every library, type and layout."""

import gc

import numpy as np
import pygraphsolve as gs
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.linalg import spsolve
from systems import convection, diffusion_answer, poisson, random

K, B = random(6, 8), random(6, 8, seed=1)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32, np.bool_, np.float16])
def test_x_is_like_b(library, dtype):
    k, b = (3 * K).astype(dtype), (3 * B).astype(dtype)
    given = library.array(b)
    result = gs.Solver(gs.Grid([8, 6], diffusion=library.array(k))).solve(given)
    assert (type(result.x), result.x.shape, result.x.device) == (type(given), given.shape, given.device)
    assert library.host(result.x).dtype == (np.float32 if dtype == np.float32 else np.float64)
    assert result.converged
    assert_allclose(library.host(result.x), diffusion_answer(k.astype(float), b.astype(float)), rtol=1e-6)
    assert_array_equal(library.host(given), b)


LAYOUTS = {
    "every other": lambda make, a: make(np.repeat(np.repeat(a, 2, 0), 3, 1))[::2, ::3],
    "inside ghosts": lambda make, a: make(np.pad(a, 1, constant_values=np.nan))[1:-1, 1:-1],
    "by columns": lambda make, a: make(a.T.copy()).T,
    "flat and strided": lambda make, a: make(np.repeat(a.ravel(), 2))[::2],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_strides(library, layout):
    k, b, x0 = (LAYOUTS[layout](library.array, array) for array in (K, B, B + 1))
    x = gs.Solver(gs.Grid([8, 6], diffusion=k)).solve(b, x0).x
    assert x.shape == b.shape
    assert_allclose(library.host(x).reshape(6, 8), diffusion_answer(K, B), rtol=1e-6)
    assert_array_equal(library.host(x0).reshape(6, 8), B + 1)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def misaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "disguise",
    [
        read_only,
        misaligned,
        np.ma.array,
        lambda a: a.astype(">f8"),
        lambda a: a.astype(np.longdouble),
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.broadcast_to(a[:1], a.shape),
    ],
)
def test_odd_arrays_of_numpy(disguise):
    k, b = disguise(K), disguise(B)
    x = gs.Solver(gs.Grid([8, 6], diffusion=k)).solve(b, b).x
    assert_allclose(x, diffusion_answer(np.array(k, float), np.array(b, float)), rtol=1e-6)


def test_an_array_that_repeats_its_values(library):
    xp = library.module.numpy if library.name == "jax" else library.module
    k = xp.broadcast_to(library.array(K[:1]), (6, 8))
    x = gs.Solver(gs.Grid([8, 6], diffusion=k)).solve(k).x
    assert_allclose(library.host(x), diffusion_answer(library.host(k), library.host(k)), rtol=1e-6)


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
def test_scipys_formats(layout, kind):
    a, b = convection(5), random(25)
    x = gs.Solver(getattr(sp, f"{layout}_{kind}")(a.astype(int))).solve(b).x
    assert_allclose(x, spsolve(a, b), rtol=1e-6)


def test_unsorted_rows_with_duplicates_stay_as_they_are():
    a = sp.csr_array(([1.0, 2, 2, 3, 1], [1, 0, 0, 1, 0], [0, 3, 5]), shape=(2, 2))
    assert_allclose(gs.Solver(a).solve([5, 4]).x, [1, 1])
    assert list(a.indices) == [1, 0, 0, 1, 0]


def sparse_forms(library, a):
    dense = library.array(a.toarray())
    yield dense
    yield tuple(library.array(part) for part in (a.data, a.indices, a.indptr))
    if library.name == "torch":
        yield from (
            dense.to_sparse_csr(),
            dense.to_sparse_csc(),
            dense.to_sparse_coo(),
            dense.to_sparse_bsr(5),
            dense.float().to_sparse_csr(),
        )
    elif library.name == "jax":
        from jax.experimental.sparse import BCOO, BCSR

        yield from (BCOO.fromdense(dense, nse=a.nnz + 3), BCSR.fromdense(dense, nse=a.nnz + 3))
    elif library.name == "cupy":
        import cupyx.scipy.sparse

        on_gpu = cupyx.scipy.sparse.csr_matrix(sp.csr_matrix(a))
        yield from (on_gpu, on_gpu.tocsc(), on_gpu.tocoo(), on_gpu.astype(np.float32))


def test_every_librarys_matrices(library):
    a, b = convection(5), random(25)
    for matrix in sparse_forms(library, a):
        assert_allclose(library.host(gs.Solver(matrix).solve(library.array(b)).x), spsolve(a, b), rtol=1e-6)
        x, info = gs.gmres(matrix, library.array(b), rtol=1e-9)
        assert info == 0
        assert_allclose(library.host(x), spsolve(a, b), rtol=1e-6)


def test_several_right_hand_sides(library):
    a, b = poisson(5), random(25, 3)
    result = gs.Solver(a).solve(library.array(b), x0=np.ones(25))
    assert_allclose(library.host(result.x), spsolve(a, b), rtol=1e-6)
    assert (result.status, len(result.columns)) == ("converged", 3)
    assert result.relative_residual == max(column.relative_residual for column in result.columns)
    fields = gs.Solver(gs.Grid([8, 6], diffusion=K)).solve(library.array([B, 2 * B])).x
    assert_allclose(library.host(fields), [diffusion_answer(K, B), diffusion_answer(K, 2 * B)], rtol=1e-6)


def test_out_takes_the_solution(mutable):
    solver, b = gs.Solver(gs.Grid([8, 6], diffusion=K)), mutable.array(B)
    x = mutable.array(np.zeros((8, 6))).T
    assert solver.solve(b, out=x).x is x
    assert solver.solve(b, x, out=x).iterations == 0
    assert_allclose(mutable.host(x), diffusion_answer(K, B), rtol=1e-6)
    solver.solve(b, np.ones((6, 8)), out=b)
    assert_allclose(mutable.host(b), diffusion_answer(K, B), rtol=1e-6)


def test_the_solver_keeps_its_arrays_alive(library):
    a, b = poisson(40), random(1600)
    solver = gs.Solver(tuple(library.array(part) for part in (a.data, a.indices, a.indptr)))
    gc.collect()
    litter = [library.array(np.full(size, -1)) for size in (a.nnz, a.nnz // 2, 801) for _ in range(8)]
    assert_allclose(solver.solve(b).x, spsolve(a, b), rtol=1e-5)
    del litter
