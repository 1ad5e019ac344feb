"""The public solver."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._arrays import Array, Library, library_of, real
from ._csr_system import NULL_SPACES, CsrSystem
from ._engine import Engine
from ._errors import InputError, require_known
from ._grid import Grid
from ._matrices import system_of
from ._operands import axis_of_several, count_right_hand_sides, require_output
from ._preconditioner import Preconditioner
from ._ranks import require_communicator, together
from ._result import Result
from ._settings import Settings
from ._solves import solve_checked
from ._system import System


class Solver:
    """Sets up once, and then solves Ax = b again and again.

    Parameters
    ----------
    A
        A `Grid`; a sparse matrix of SciPy, CuPy, PyTorch or JAX; a dense array; a tuple of CSR arrays
        ``(data, indices, indptr)``; or a LinearOperator. Arrays on a GPU are used where they are, so after
        changing one, call `update` or `refresh`. PyTorch's parameters are read again by every solve.
    null_space
        For a matrix, ``"auto"``, ``"constant"`` or ``"none"``: how nearly rows must sum to zero to be sealed.
    comm
        An mpi4py communicator. A is then this rank's rows, or a grid with this rank's `box`.
    **options
        The keys of `solver` and `execution` in a configuration, such as ``rtol``, ``max_iterations``,
        ``method``, ``preconditioner`` and ``device``. The preconditioner may also be a function or a
        LinearOperator, and its ``near_null``, ``coordinates`` and ``blocks`` arrays.
    """

    def __init__(self, A: Any, *, null_space: str = "auto", comm: Any = None, **options: Any) -> None:
        require_communicator(comm)
        self._start(A, null_space, comm, together(comm, lambda: Settings.of(options)))

    def _start(self, a: Any, null_space: str, comm: Any, settings: Settings) -> None:
        together(comm, lambda: require_known([null_space], NULL_SPACES, "null_space"))
        self._null_space = null_space
        self._engine = Engine(settings, comm)
        self._take(*self._described(a, {}), self._engine.load)

    def solve(self, b: Array | None = None, x0: Array | None = None, *, out: Array | None = None) -> Result:
        """Solves on the current stream of b's library, and waits. Inside a capture it is recorded instead.

        Not converging gives a status and a `SolverWarning`. Gradients flow to b and to the matrix's arrays.

        Parameters
        ----------
        b
            A vector, or a field of a grid. Several are the columns of an ``(n, k)`` array, or fields along a
            first axis. By default it is the grid's `source`.
        x0
            The initial guess, which is left unchanged. By default it is zero.
        out
            Takes x, in place of a new array. It may be x0.
        """
        comm = self._engine.comm
        if self._is_trained:
            self._hold(*self._described(None, {}, keeps_pattern=True))
        if comm is None:
            library, b, x0, axis = self._operands(b, x0, out)
        else:
            library, b, x0, axis = together(comm, lambda: self._operands(b, x0, out), count_right_hand_sides)
        return solve_checked(self._engine, self._system, library, b, x0, out, axis)

    def update(self, A: Any = None, **changes: Any) -> None:
        """Takes another matrix, and waits. After bad input the solver keeps the one it had.

        Give a whole `A`, or what changes: keys of the grid such as ``diffusion=k``, or ``values=v`` for a
        matrix in the order of its CSR entries, which keeps the multigrid's structure. With neither, the last
        arrays are read again. Graphs that were captured before become stale. In a capture this is `refresh`.
        """
        self._take(*self._described(A, changes), self._engine.load)

    def refresh(self, **changes: Any) -> None:
        """Reads the arrays of the last `update` again, on the current stream, after you have written into them.

        It does not wait, and captured graphs stay valid. After a bad value, solves end as ``"bad_matrix"``.
        A GPU cannot read host arrays like that, so with those this is an `update`.
        """
        given, system = self._described(None, changes, keeps_pattern=True)
        with self._engine.lock:
            self._engine.load_unless_traced(self._system)
            self._take(given, system, self._engine.refresh)

    def replace(self, A: Any = None, **changes: Any) -> "Solver":
        """Returns a solver for another matrix, given as for `update`, and leaves this one as it is.

        The two share their memory, and are set up as each is used. This suits JAX, whose functions are pure.
        """
        other = Solver.__new__(Solver)
        other._engine, other._null_space = self._engine, self._null_space
        other._hold(*self._described(A, changes))
        return other

    def aspreconditioner(self) -> Preconditioner:
        """The preconditioner, as `M` for the methods of SciPy and CuPy.

        Unless the solver was given a `precision`, it is set up a second time, with ``precision="double"``.
        """
        return Preconditioner(self)

    @property
    def choice(self) -> str:
        """The method and the preconditioner in use, and why they were chosen."""
        with self._engine.lock:
            self._engine.load_unless_traced(self._system)
            return self._engine.native.choice()

    @property
    def device(self) -> str:
        """``"gpu"`` or ``"cpu"``."""
        return "gpu" if self._engine.native.is_on_gpu() else "cpu"

    def close(self) -> None:
        """Frees the solver's memory now. With a communicator, all ranks must call it."""
        self._engine.close()

    def __enter__(self) -> "Solver":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce_ex__(self, protocol: Any) -> Any:
        raise TypeError("a Solver cannot be pickled or copied; make a new one from its matrix")

    def __repr__(self) -> str:
        return f"<Solver for {self._system.size} unknowns>"

    def _take(self, given: Any, system: System, load: Callable[[System], None]) -> None:
        with self._engine.lock:
            if not system.is_abstract():
                load(system)
            self._hold(given, system)

    def _hold(self, given: Any, system: System) -> None:
        self._given, self._system = given, system
        self._is_trained = self._engine.comm is None and _may_be_trained(given)

    def _described(self, a: Any, changes: dict[str, Any], keeps_pattern: bool = False) -> tuple[Any, System]:
        comm = self._engine.comm
        given, system = together(comm, lambda: self._describe(a, changes))
        if (
            keeps_pattern
            and isinstance(system, CsrSystem)
            and isinstance(last := self._system, CsrSystem)
            and system.has_structure_of(last)
        ):
            system.pattern = last.pattern
        if comm is not None and isinstance(system, CsrSystem):
            rows = comm.allreduce(system.size)
            columns = getattr(given, "shape", (rows, rows))[1]
            together(comm, lambda: _require_square(rows, columns))
        return given, system

    def _describe(self, a: Any, changes: dict[str, Any]) -> tuple[Any, System]:
        if a is None and not hasattr(self, "_given"):
            raise InputError("A is None")
        given = self._given if a is None else a
        is_part = self._engine.comm is not None
        if isinstance(given, Grid):
            # Even with no changes, arrays that had to be converted may have new values.
            given = given.replace(**changes)
        elif changes or isinstance(given, _NewValues):
            require_known(changes, ["values"], "keyword for a matrix,")
            system = self._system if a is None else system_of(a, self._null_space, is_part)
            if not isinstance(system, CsrSystem):
                raise InputError("a LinearOperator has no values")
            if not system.pattern.is_callers:
                raise InputError(
                    "values need a matrix that was given as CSR, whose order they have; give the whole A"
                )
            given = _NewValues(changes["values"]) if changes else given
            return given, CsrSystem(system.pattern, given.values, self._null_space)
        return given, system_of(given, self._null_space, is_part)

    def _operands(self, b: Any, x0: Any, out: Any) -> tuple[Library, Array, Array | None, int | None]:
        """The last item is the axis along which several right-hand sides lie."""
        system = self._system
        if isinstance(self._given, Grid) and self._given._vectors:
            b = self._of_grid("source") if b is None else b
            x0 = self._of_grid("initial_guess") if x0 is None else x0
        if b is None:
            raise InputError("solve needs b, or a grid with a source")
        library = library_of(b)
        b = library.real(b, "b")
        tracker = system.tracker()
        if tracker is not None and tracker is not library:
            like = next(array for array in system.arrays.values() if library_of(array) is tracker)
            library, b = tracker, tracker.moved(b, like)
        elif x0 is not None and library_of(x0).is_abstract(x0):
            library, b = library_of(x0), library_of(x0).moved(b, x0)
        axis = None if b.shape == system.shape else axis_of_several(tuple(b.shape), system.shape, system.size)
        if x0 is not None:
            x0 = real(x0, "x0")
            if x0.shape != b.shape and x0.shape not in (system.shape, (system.size,), (system.size, 1)):
                raise InputError(f"x0 has shape {tuple(x0.shape)}, but b has {tuple(b.shape)}")
        if out is not None:
            require_output(library, out, b)
        return library, b, x0, axis

    def _of_grid(self, name: str) -> Array | None:
        field = self._given._vectors.get(name)
        if not isinstance(field, float):
            return field
        filled = np.full(self._system.shape, field)
        like = next(iter(self._system.arrays.values()), filled)
        return library_of(like).moved(filled, like)


class _NewValues:
    def __init__(self, values: Any) -> None:
        self.values = values


def _may_be_trained(given: Any) -> bool:
    if isinstance(given, Grid):
        given = given._keywords
    if isinstance(given, _NewValues):
        given = given.values
    if isinstance(given, Mapping):
        given = list(given.values())
    if isinstance(given, list | tuple):
        return any(map(_may_be_trained, given))
    return library_of(given).may_be_trained(given)


def _require_square(rows: int, columns: int) -> None:
    if rows != columns:
        raise InputError(f"A has {columns} columns, but the ranks have {rows} rows in all")
