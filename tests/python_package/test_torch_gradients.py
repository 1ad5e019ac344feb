"""Gradients against finite differences of the solver itself."""

import numpy as np
import pygraphsolve as gs
import pytest
from numpy.testing import assert_allclose
from systems import GRIDS, MATRICES, convection, matrix_case, random

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore:b was projected", "ignore:.*rounding_limit")
EXACT = {"rtol": 1e-13, "precision": "double"}
# Sums by atomic additions differ in their last bits.
NOISE = {"nondet_tol": 1e-10}


def variables(pytorch, *arrays):
    return [pytorch.array(array).requires_grad_() for array in arrays]


@pytest.mark.parametrize("name", GRIDS)
def test_grids(pytorch, name):
    make, shape, shapes = GRIDS[name]
    inputs = variables(pytorch, *(random(*size, seed=n) for n, size in enumerate([shape, *shapes])))
    solver = gs.Solver(make(*inputs[1:]), **EXACT)

    def solve(b, *arrays):
        solver.update(make(*arrays))
        return solver.solve(b).x

    assert torch.autograd.gradcheck(solve, inputs, **NOISE)
    assert torch.autograd.gradgradcheck(solve, inputs, fast_mode=True, **NOISE)


@pytest.mark.parametrize("name", MATRICES)
def test_matrices(pytorch, name):
    pattern, spread, parameters = matrix_case(name)
    spread = pytorch.array(spread)

    def solve(b, parameters):
        return gs.Solver((spread @ parameters, pattern.indices, pattern.indptr), **EXACT).solve(b).x

    inputs = variables(pytorch, random(pattern.shape[0], seed=2), parameters)
    assert torch.autograd.gradcheck(solve, inputs, **NOISE)
    assert torch.autograd.gradgradcheck(solve, inputs, fast_mode=True, **NOISE)


@pytest.mark.parametrize("layout", ["dense", "csr", "coo"])
def test_torchs_own_matrices_beside_its_dense_solve(pytorch, layout):
    dense, b = variables(pytorch, convection(4).toarray(), random(16, 2))
    expected = torch.autograd.grad(torch.linalg.solve(dense, b).square().sum(), (dense, b))
    a = dense if layout == "dense" else getattr(dense.detach(), f"to_sparse_{layout}")().requires_grad_()
    found = torch.autograd.grad(gs.Solver(a, **EXACT).solve(b).x.square().sum(), (a, b))
    stored = 1 if layout == "dense" else dense != 0
    torch.testing.assert_close((found[0].to_dense(), found[1]), (expected[0] * stored, expected[1]))


def test_a_drop_in_with_scipys_matrix_and_floats(pytorch):
    a, (b,) = convection(6), variables(pytorch, random(36).astype(np.float32))
    gs.bicgstab(a, b)[0].sum().backward()
    assert_allclose(pytorch.host(b.grad), np.linalg.solve(a.toarray().T, np.ones(36)), rtol=1e-3)


def test_steps_with_other_matrices_between_forward_and_backward(pytorch):
    solver = gs.Solver(gs.Grid([4, 3]), atol=1e-12, **EXACT)

    def two_steps(u, k):
        for _ in range(2):
            solver.update(diffusion=k * (1 + u**2), reaction=10)
            u = solver.solve(10 * u, x0=u).x
        return u

    inputs = variables(pytorch, random(3, 4), random(3, 4, seed=1))
    assert torch.autograd.gradcheck(two_steps, inputs, **NOISE)
    large, tiny = (torch.autograd.grad(scale * two_steps(*inputs).sum(), inputs[1])[0] for scale in (1, 1e-20))
    torch.testing.assert_close(1e20 * tiny, large)


TRAINED = {
    "field": (random(3, 4), lambda k: gs.Grid([4, 3], diffusion=k)),
    "flat field": (random(12), lambda k: gs.Grid([4, 3], diffusion=k)),
    "number": (np.array(1.5), lambda k: gs.Grid([4, 3], diffusion=k)),
    "wall": (random(4), lambda value: gs.Grid([4, 3], boundary={"y_min": {"dirichlet": value}})),
    "dense matrix": (9 * np.eye(12) + random(12, 12), lambda a: a),
}


@pytest.mark.parametrize("name", TRAINED)
def test_a_solver_follows_a_parameter_that_an_optimiser_changes(pytorch, name):
    start, make = TRAINED[name]
    (parameter,), b = variables(pytorch, start), pytorch.array(np.ones(12))
    optimiser = torch.optim.Adam([parameter], lr=0.1, fused=True)
    with torch.no_grad():
        solver = gs.Solver(make(parameter), **EXACT)
    for _ in range(3):
        fresh = gs.Solver(make(parameter), **EXACT).solve(b).x
        with torch.no_grad():
            torch.testing.assert_close(solver.solve(b).x, fresh)
        optimiser.zero_grad()
        solver.solve(b).x.sum().backward()
        torch.testing.assert_close(parameter.grad, torch.autograd.grad(fresh.sum(), parameter)[0])
        optimiser.step()


def test_an_array_of_numpys_that_changes_before_the_backward_pass(pytorch):
    a, (b,) = convection(4), variables(pytorch, random(16))
    expected = np.linalg.solve(a.toarray().T, np.ones(16))
    solver = gs.Solver(a)
    x = solver.solve(b).x
    a.data *= 10
    solver.refresh()
    x.sum().backward()
    assert_allclose(pytorch.host(b.grad), expected, rtol=1e-6)


def test_gradients_that_are_zero_or_not_finite(pytorch):
    (b,), solver = variables(pytorch, random(9)), gs.Solver(convection(3))
    assert not torch.autograd.grad(solver.solve(b).x.sgn().sum(), b)[0].any()
    with pytest.warns(gs.SolverWarning, match="not_finite"):
        assert torch.autograd.grad(np.nan * solver.solve(b).x.sum(), b)[0].isnan().all()


def test_forward_mode_is_refused(pytorch):
    b, forward_ad = pytorch.array(random(9)), torch.autograd.forward_ad
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="forward mode"):
        gs.Solver(convection(3)).solve(forward_ad.make_dual(b, b.clone()))


def test_what_solids_hold_does_not_matter(pytorch):
    solid = random(5, 5, seed=3) > 1.8
    k, b = variables(pytorch, *(np.where(solid, np.nan, random(5, 5)) for _ in range(2)))
    gs.Solver(gs.Grid([5, 5], diffusion=k, reaction=k, solid=solid)).solve(b).x.sum().backward()
    for gradient in map(pytorch.host, (k.grad, b.grad)):
        assert np.isfinite(gradient).all() and (gradient[solid] == 0).all() and (gradient[~solid] != 0).all()


def test_a_loss_that_a_sealed_region_makes_constant(pytorch):
    b, k = variables(pytorch, random(6), random(6, seed=1))
    x = gs.Solver(GRIDS["two rooms"][0](k)).solve(b).x
    (x * pytorch.array(np.diff(np.linspace(0, 1, 7) ** 2))).sum().backward()
    assert_allclose(pytorch.host(torch.cat([b.grad, k.grad])), 0, atol=1e-14)
