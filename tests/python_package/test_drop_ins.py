"""cg, bicgstab and gmres beside SciPy's."""

import inspect

import numpy as np
import pygraphsolve as gs
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import hilbert
from systems import convection, poisson, random, residual

every_method = pytest.mark.parametrize("name", ["cg", "bicgstab", "gmres"])


def system_for(name, n=12):
    return (poisson if name == "cg" else convection)(n), random(n * n)


@every_method
def test_the_signature_is_scipys(name):
    def parameters(module):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()
        ]

    assert parameters(gs) == parameters(spla)


@every_method
@pytest.mark.parametrize(
    "wrap",
    [
        lambda a: a,
        sp.csc_matrix,
        lambda a: a.toarray(),
        spla.aslinearoperator,
        lambda a: spla.LinearOperator(a.shape, a.dot),
    ],
)
def test_the_answer_is_scipys(name, wrap):
    a, b = system_for(name)
    x, info = getattr(gs, name)(wrap(a), b, rtol=1e-11)
    assert info == 0 and type(info) is int
    assert_allclose(x, spla.spsolve(a, b), rtol=1e-8)


@every_method
def test_shapes_and_special_cases_are_scipys(name):
    a, b = system_for(name)
    exact = spla.spsolve(a, b)
    for arguments in ((b[:, None],), (b, exact[:, None]), (0 * b, b), (list(b),), (b, "Mb"), (b.astype(int),)):
        x, info = getattr(gs, name)(a, *arguments, rtol=1e-10)
        expected, expected_info = getattr(spla, name)(a, *arguments, rtol=1e-10)
        assert (x.shape, x.dtype, info) == (expected.shape, expected.dtype, expected_info)
        assert_allclose(x, expected, rtol=1e-6)
    assert getattr(gs, name)(a, b, atol=np.inf, M=np.matrix(np.eye(144)))[1] == 0
    assert getattr(gs, name)([[4]], [2]) == (0.5, 0)


@every_method
def test_info_counts_as_scipys(name):
    a, b = system_for(name, 30)
    arguments = {"rtol": 1e-14, "maxiter": 2, "M": sp.eye_array(900)}
    x, info = getattr(gs, name)(a, b, **arguments)
    expected, expected_info = getattr(spla, name)(a, b, **arguments)
    assert info == expected_info == 2
    assert residual(a, b, x) <= 1.001 * residual(a, b, expected)


@every_method
def test_an_absolute_tolerance(name):
    a, b = system_for(name)
    x, info = getattr(gs, name)(a, b, rtol=0, atol=1e-3, M=sp.eye_array(144))
    assert info == 0
    assert 1e-6 < np.linalg.norm(b - a @ x) <= 1e-3


@pytest.mark.parametrize(
    ("name", "extra"), [("cg", {}), ("bicgstab", {}), ("gmres", {"callback_type": "x", "restart": 5})]
)
def test_a_callback_sees_scipys_iterates(name, extra, mutable):
    a, b = system_for(name)
    seen, expected = [], []
    jacobi = spla.LinearOperator(a.shape, lambda r: r / 4)
    getattr(spla, name)(a, b, M=jacobi, callback=lambda x: expected.append(x.copy()), **extra)
    x, _ = getattr(gs, name)(a, mutable.array(b), M=lambda r: r / 4, callback=seen.append, **extra)
    assert abs(len(seen) - len(expected)) <= 1
    # Our BiCGSTAB safeguards its second half step, so it soon takes another path.
    same = 1 if name == "bicgstab" else 6
    assert_allclose([mutable.host(x) for x in seen[:same]], expected[:same], rtol=1e-8)
    assert_array_equal(mutable.host(seen[-1]), mutable.host(x))


def test_a_callback_sees_x_in_the_callers_order(mutable):
    order = np.random.default_rng(0).permutation(300 * 300)
    a, b = poisson(300)[order][:, order], random(300 * 300)
    residuals = []
    gs.cg(a, mutable.array(b), rtol=1e-8, callback=lambda x: residuals.append(residual(a, b, mutable.host(x))))
    assert 3 < len(residuals) < 40
    assert residuals[-2] < 1e-6


@pytest.mark.parametrize("kind", ["pr_norm", "legacy"])
def test_gmres_reports_residuals(kind):
    a, b = system_for("gmres")
    seen, expected = [], []
    arguments = {"M": sp.eye_array(144), "callback_type": kind, "maxiter": 3, "restart": 4}
    assert (
        gs.gmres(a, b, callback=seen.append, **arguments)[1]
        == spla.gmres(a, b, callback=expected.append, **arguments)[1]
    )
    assert_allclose(seen, expected, rtol=1e-8)


@every_method
def test_without_m_it_preconditions(name):
    a, b = system_for(name, 100)
    x, info = getattr(gs, name)(a, b, rtol=1e-8, maxiter=2 if name == "gmres" else 30)
    assert info == 0 and residual(a, b, x) <= 1e-8


@every_method
@pytest.mark.parametrize("size", [2, 7, 300])
def test_dense_matrices_that_suit_no_multigrid(name, size):
    root = np.random.default_rng(size).normal(size=(size, size))
    a, b = root @ root.T + size / 10 * np.eye(size), random(size)
    x, info = getattr(gs, name)(a, b)
    assert info == 0 and residual(a, b, x) <= 1e-5


@every_method
def test_a_system_with_no_solution_is_no_success(name):
    a = poisson(10)
    a = a - sp.diags_array(a.sum(axis=1))
    b = random(100)
    with pytest.warns(gs.SolverWarning, match="projected"):
        assert getattr(gs, name)(a, b)[1] > 0
    x, info = getattr(gs, name)(a, b - b.mean())
    assert info == 0 and residual(a, b - b.mean(), x) <= 1e-5


def test_a_breakdown_of_bicgstab_is_negative():
    a, b = np.array([[0.0, 1], [0, 0]]), np.array([1.0, 0])
    assert gs.bicgstab(a, b, M=np.eye(2))[1] < 0 and spla.bicgstab(a, b)[1] < 0


@pytest.mark.parametrize("a", [hilbert(14), hilbert(60), poisson(30) - 0.5 * sp.eye_array(900)])
def test_what_scipys_plain_cg_solves(a):
    b = a @ np.ones(a.shape[0])
    x, info = gs.cg(a, b)
    assert info == spla.cg(a, b)[1] == 0 and residual(a, b, x) <= 1e-5


def test_a_script_in_float32():
    a, b = sp.csc_array(convection(6), dtype="f"), np.ones(36, "f")
    x, info = gs.gmres(a, b, M=spla.LinearOperator(a.shape, spla.spilu(a).solve, dtype="f"))
    assert (info, x.dtype) == (0, b.dtype) and residual(a, b, x) <= 1e-5


def test_a_residual_that_rounding_makes_large_is_not_passed_over():
    a, b = sp.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(20000, 20000)), np.ones(20000, "f")
    with pytest.warns(gs.SolverWarning, match="float32"):
        assert gs.cg(a, b)[1] > 0
    with pytest.warns(gs.SolverWarning, match="float32"):
        assert gs.Solver(a).solve(b).status == "rounding_limit"


def test_an_exception_in_a_function_comes_through():
    def fail(_):
        raise KeyError("mine")

    a, b = system_for("cg")
    for arguments in ({"M": fail}, {"callback": fail, "M": sp.eye_array(144)}):
        with pytest.raises(KeyError, match="mine"):
            gs.cg(a, b, **arguments)


@pytest.mark.parametrize("method", [spla.cg, spla.bicgstab, spla.gmres, spla.minres])
def test_the_preconditioner_serves_scipy(method):
    a, b = poisson(80), random(6400)
    x, info = method(a, b, M=gs.Solver(a).aspreconditioner(), rtol=1e-10, maxiter=30)
    assert info == 0 and residual(a, b, x) < 1e-4


def test_the_preconditioner_is_linear_and_follows_updates():
    a, (r, s) = poisson(40), random(2, 1600)
    solver = gs.Solver(a)
    m = solver.aspreconditioner()
    before = m @ r
    assert_allclose(m @ (r + s), before + m @ s, rtol=1e-12)
    solver.update(values=2 * a.data)
    assert_allclose(m @ r, before / 2, rtol=1e-10)
    larger, r = poisson(300), random(90000)
    solver.update(larger)
    assert_allclose(m @ r, gs.Solver(larger).aspreconditioner() @ r, rtol=1e-10)


def test_the_preconditioner_serves_cupy(gpu):
    cupy = pytest.importorskip("cupy")
    from cupyx.scipy.sparse import csr_matrix, linalg

    a, b = csr_matrix(sp.csr_matrix(poisson(80))), cupy.array(random(6400))
    for method in (linalg.cg, linalg.gmres):
        x, info = method(a, b, M=gs.Solver(a).aspreconditioner(), maxiter=40)
        assert info == 0 and residual(a.get(), b.get(), x.get()) < 2e-5
    x, info = gs.cg(linalg.aslinearoperator(a), b, M=gs.Solver(a).aspreconditioner(), maxiter=25)
    assert info == 0 and residual(a.get(), b.get(), x.get()) <= 1e-5


def test_the_preconditioner_takes_any_array(library):
    m, r = gs.Solver(poisson(6), preconditioner="jacobi").aspreconditioner(), random(36, 2)
    assert_allclose(library.host(m @ library.array(r)), r / 4, rtol=1e-6)
    z = m.matvec(library.array(r[:, :1].astype(np.float32)))
    assert library.host(z).dtype == np.float32
    assert_allclose(library.host(z), r[:, :1] / 4, rtol=1e-6)
