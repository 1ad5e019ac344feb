"""Multigrid and Krylov solvers on a GPU or the CPU, for arrays of NumPy, SciPy, CuPy, PyTorch and JAX.

>>> import pygraphsolve as gs
>>> x, info = gs.cg([[2, -1], [-1, 2]], [0, 3])
>>> gs.Solver(gs.Grid(cells=[64, 64], source=1)).solve().status
'converged'
"""

import os

from . import _core
from ._errors import InputError, MachineError, OutOfMemory, SolverWarning
from ._grid import Grid
from ._krylov import bicgstab, cg, gmres
from ._preconditioner import Preconditioner
from ._result import Result
from ._solver import Solver
from ._study import devices, run

# A child of multiprocessing would wait for ever on threads that only its parent has.
os.register_at_fork(before=_core.end_threads)

__version__: str = _core.version()
__all__ = [
    "Grid",
    "InputError",
    "MachineError",
    "OutOfMemory",
    "Preconditioner",
    "Result",
    "Solver",
    "SolverWarning",
    "bicgstab",
    "cg",
    "devices",
    "gmres",
    "run",
]
