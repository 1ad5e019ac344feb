"""A SciPy script for heat in a plate with a copper disc. One import moves it to GraphSolve."""

import numpy as np
import scipy.sparse as sp
from pygraphsolve import cg  # In place of: from scipy.sparse.linalg import cg

n = 300
x, y = np.meshgrid(*[np.linspace(0, 1, n + 1)] * 2)
conductivity = np.where(np.hypot(x - 0.5, y - 0.5) < 0.25, 400.0, 1.0)

difference = sp.diags([1.0, -1.0], [0, -1], shape=(n + 1, n)) * n
gradient = sp.vstack([sp.kron(sp.identity(n), difference), sp.kron(difference, sp.identity(n))])
on_faces = np.concatenate([conductivity[:-1, :].ravel(), conductivity[:, :-1].ravel()])
A = gradient.T @ sp.diags(on_faces) @ gradient
b = np.ones(n * n)

u, info = cg(A, b, rtol=1e-8)
assert info == 0
print(f"hottest: {u.max():.5f}; relative residual: {np.linalg.norm(b - A @ u) / np.linalg.norm(b):.1e}")
