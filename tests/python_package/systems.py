"""Matrices built with SciPy alone, and grids whose every field can vary."""

import numpy as np
import pygraphsolve as gs
import scipy.sparse as sp
from scipy.linalg import block_diag
from scipy.sparse.linalg import spsolve


def random(*shape, seed=0):
    return np.random.default_rng(seed).uniform(1, 2, shape)


def poisson(n):
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n))
    return sp.csr_array(sp.kronsum(line, line))


def convection(n):
    return sp.csr_array(poisson(n) + sp.diags_array([-1.0, 1.0], offsets=[-1, 0], shape=(n * n, n * n)))


def two_point_matrix(k):
    """Of -div(k grad u) on the unit square, with u = 0 on its walls."""
    number = np.arange(k.size).reshape(k.shape)
    a = sp.lil_array((k.size, k.size))
    for cells, values in ((number, k), (number.T, k.T)):
        scale = len(cells) ** 2
        for below, above, k0, k1 in zip(
            cells[:-1].flat, cells[1:].flat, values[:-1].flat, values[1:].flat, strict=True
        ):
            for own, other in ((below, above), (above, below)):
                a[own, own] += scale * 2 * k0 * k1 / (k0 + k1)
                a[own, other] -= scale * 2 * k0 * k1 / (k0 + k1)
        for end in (0, -1):
            a[cells[end], cells[end]] += 2 * scale * values[end]
    return sp.csr_array(a)


def diffusion_answer(k, b):
    return spsolve(two_point_matrix(k), b.ravel()).reshape(b.shape)


def residual(a, b, x):
    return np.linalg.norm(b - a @ x) / np.linalg.norm(b)


def _walls(k, reaction, held, flux, a, b):
    boundary = {
        "x_min": {"dirichlet": held},
        "x_max": {"neumann": flux},
        "y": {"robin": {"a": a, "b": b, "value": 1}},
    }
    return gs.Grid([4, 3], upper=[2, 1], diffusion=k, reaction=reaction, boundary=boundary)


def _obstacles(kx, ky, value):
    solid, fixed = np.zeros((2, 3, 4), bool)
    solid[1, 1] = fixed[2, 3] = True
    edges = {"x": [0, 0.1, 0.3, 0.6, 1]}
    boundary = {"x": "periodic", "y_min": {"neumann": 1}}
    fixed = {"where": fixed, "value": value}
    return gs.Grid([4, 3], edges=edges, diffusion=[kx, ky], solid=solid, fixed=fixed, boundary=boundary)


def _pipe(kr, ka, kz):
    boundary = {"y": "periodic", "z_max": {"neumann": 2}}
    shape = {"upper": [1, 2 * np.pi, 1], "coordinates": "cylindrical", "edges": {"z": [0, 0.3, 1]}}
    return gs.Grid([2, 3, 2], **shape, face_diffusion=[kr, ka, kz], boundary=boundary)


def _two_rooms(k):
    solid = np.array([0, 0, 0, 1, 0, 0])
    return gs.Grid(
        [6], edges={"x": np.linspace(0, 1, 7) ** 2}, diffusion=k, solid=solid, boundary={"all": {"neumann": 0}}
    )


# Each has a function of arrays, the shape of b, and the shapes of those arrays.
GRIDS = {
    "plain": (lambda k: gs.Grid([4, 3], diffusion=k), (3, 4), [(3, 4)]),
    "numbers": (lambda k, c: gs.Grid([4, 3], diffusion=k, reaction=c), (3, 4), [(), ()]),
    "walls": (_walls, (3, 4), [(3, 4), (3, 4), (3,), (3, 1), (4,), ()]),
    "closed": (lambda k: gs.Grid([4, 3], diffusion=k, boundary={"all": {"neumann": 0}}), (3, 4), [(3, 4)]),
    "obstacles": (_obstacles, (3, 4), [(3, 4)] * 3),
    "pipe": (_pipe, (2, 3, 2), [(2, 3, 3), (2, 4, 2), (3, 3, 2)]),
    "two rooms": (_two_rooms, (6,), [(6,)]),
}


def _sealed(links):
    """A matrix whose rows sum to zero whatever its parameters, which are the sizes of its links."""
    rows, columns = np.nonzero(links)
    pattern = sp.csr_array(links + np.diag(links.any(axis=1)))
    position = {entry: n for n, entry in enumerate(zip(*pattern.nonzero(), strict=True))}
    spread = np.zeros((pattern.nnz, len(rows)))
    for n, (row, column) in enumerate(zip(rows, columns, strict=True)):
        spread[position[row, column], n], spread[position[row, row], n] = -1, 1
    return pattern, spread


def _ring(n):
    return np.roll(np.eye(n), 1, 0) + np.roll(np.eye(n), -1, 0)


def matrix_case(name):
    """A pattern, a matrix that takes parameters to its values, and parameters."""
    if name in ("symmetric", "convection"):
        a = (poisson if name == "symmetric" else convection)(3)
        return a, np.eye(a.nnz), a.data
    links = _ring(5) if name.startswith("sealed") else block_diag(_ring(4), 0, _ring(3))
    pattern, spread = _sealed(links)
    count = spread.shape[1]
    return pattern, spread, np.ones(count) if name == "sealed symmetric" else random(count)


MATRICES = ["symmetric", "convection", "sealed symmetric", "sealed", "two regions and an empty row"]
