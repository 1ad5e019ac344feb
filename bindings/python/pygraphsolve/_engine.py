"""One native solver, into which systems are loaded as solves ask for them."""

import threading
from collections.abc import Callable
from typing import Any

from . import _core
from ._arrays import Array, Library, export, is_same_memory, library_of
from ._csr_system import CsrSystem
from ._errors import InputError, warn
from ._functions import OperatorSystem, Vectors, weakly
from ._jax_arrays import XlaBuffer
from ._ranks import together
from ._settings import Settings
from ._system import System


def stream_of(system: System) -> int:
    array = system.array_on_gpu()
    return 0 if array is None else library_of(array).stream_of(array)


def is_capturing(system: System) -> bool:
    return stream_of(system) != 0 and library_of(system.array_on_gpu()).is_capturing()


def _is_same_field(old: Any, new: Any) -> bool:
    if isinstance(old, float) or isinstance(new, float):
        return isinstance(old, float) and isinstance(new, float) and old == new
    return is_same_memory(old, new)


class Engine:
    def __init__(self, settings: Settings, comm: Any = None) -> None:
        self.settings, self.comm = settings, comm
        self.lock = threading.RLock()
        self._native: _core.Solver | None = None
        self._is_closed = False
        self._loaded: System | None = None
        #: The system whose memory the native solver reads. After a refresh, another one is loaded.
        self._stored: System | None = None
        self._has_solved = False
        self._vectors: Vectors | None = None
        self._functions: list[Callable[[Any, Any], None]] = []
        self._captured: list[Array] = []
        self._helpers: dict[str, Engine] = {}

    @property
    def native(self) -> _core.Solver:
        if self._native is None:
            problem = "is closed" if self._is_closed else "has not seen its matrix yet, which JAX is tracing"
            raise InputError(f"the solver {problem}")
        return self._native

    def close(self) -> None:
        with self.lock:
            self._native = self._loaded = self._stored = None
            self._is_closed = True
            self._captured.clear()
            for helper in self._helpers.values():
                helper.close()

    def helper(self, role: str, settings: Settings) -> "Engine":
        """A second solver, for derivatives or for other libraries' methods."""
        with self.lock:
            if self._is_closed:
                raise InputError("the solver is closed")
            if role not in self._helpers:
                self._helpers[role] = Engine(settings, self.comm)
            return self._helpers[role]

    def hand_functions_arrays_like(self, b: Array) -> None:
        if self._vectors is not None:
            self._vectors.like = b

    def load(self, system: System) -> None:
        """The lock must be held."""
        if system.matches(self._loaded):
            self._loaded = system
            return
        if self._native is not None and is_capturing(system):
            self.refresh(system)
            return
        self._loaded, self._has_solved = None, False
        stored, stream = self._stored, stream_of(system)
        if self._native is None and not self._is_closed:
            self._start(system, stream)
        elif (
            isinstance(system, CsrSystem) and isinstance(stored, CsrSystem) and system.pattern is stored.pattern
        ):
            self.native.update_values(export(system.fields["values"]), stream)
        else:
            self.native.update(self._description(system), stream)
        self._loaded = self._stored = system

    def load_unless_traced(self, system: System) -> None:
        """A solver from `replace` may have loaded another system since. The lock must be held."""
        if not system.is_abstract():
            self.load(system)

    def _start(self, system: System, stream: int) -> None:
        settings, array = self.settings, system.array_on_gpu()
        defaults = {} if array is None else {"device": f"gpu:{library_of(array).gpu_of(array)}"}
        demands = {}
        if isinstance(system, OperatorSystem) or settings.operator is not None or settings.observer is not None:
            self._vectors = Vectors(system.size)
            # Python cannot run inside a graph, and a host function would have the GPU wait for every vector.
            demands = {"mode": "stream", "check_every": 1}
            defaults.setdefault("device", "gpu" if getattr(system, "is_for_gpu", False) else "cpu")

        def prepare() -> tuple[_core.Options, Callable[[Any, Any], None] | None]:
            options, vectors = settings.options(system.size, defaults, demands), self._vectors
            if vectors is not None and settings.operator is not None:
                self._functions.append(vectors.applying(settings.operator, "the preconditioner M"))
                options.set_preconditioner(weakly(self._functions[-1]), system.size)
            if vectors is None or settings.observer is None:
                return options, None
            self._functions.append(vectors.showing(settings.observer))
            return options, weakly(self._functions[-1])

        options, observer = together(self.comm, prepare)
        self._native = _core.Solver(self._description(system), options, observer, self.comm, stream)

    def _description(self, system: System) -> dict[str, Any]:
        if self._vectors is not None and self._vectors.size != system.size:
            raise InputError("a solver that calls Python functions keeps its size; make a new one")
        if not isinstance(system, OperatorSystem):
            return system.description()
        if self._vectors is None:
            raise InputError("this solver was made for a stored matrix; make a new one for a LinearOperator")
        system.apply = system.apply or self._vectors.applying(system.operator, "A")
        return {**system.description(), "apply": weakly(system.apply)}

    def _prepare_refresh(self, system: System) -> None:
        """Brings the values of `system` into the memory that the native solver reads."""
        stored = self._stored
        if (
            stored is None
            or not system.has_structure_of(stored)
            or system.fields.keys() != stored.fields.keys()
        ):
            raise InputError(
                "only the values in arrays can change in a refresh, or in an update that is captured"
            )
        copies = []
        for name, new in system.fields.items():
            old = stored.fields[name]
            if _is_same_field(old, new):
                continue
            if name in system.arrays and name in stored.converted:
                copies.append((old, new))
            else:
                raise InputError(
                    f"{name} is not what the solver was last given by update; a refresh, or an update that is "
                    "captured, reads the same arrays again, so write the new values into those"
                )
        for old, new in copies:
            library_of(old).assign(old, new)
            if is_capturing(system):
                self._captured.append(new)

    def refresh(self, system: System) -> None:
        """The lock must be held."""
        together(self.comm, lambda: self._prepare_refresh(system))
        if self._must_wait_for(system) and not is_capturing(system):
            self._loaded = None
            self.load(system)
            return
        self.native.refresh(stream_of(system))
        self._loaded, self._has_solved = system, False

    def _must_wait_for(self, system: System) -> bool:
        is_on_host = any(library_of(array).gpu_of(array) is None for array in system.arrays.values())
        return self.native.is_on_gpu() and (
            is_on_host if self.comm is None else any(self.comm.allgather(is_on_host))
        )

    def solve(
        self, system: System, library: Library, b: Array, x: Array, from_zero: bool
    ) -> _core.Outcome | None:
        """Inside a capture, the solve is added to it and there is no outcome."""
        stream, given, unknown = library.stream_of(b), library.export(b), library.export(x)
        with self.lock:
            if system is not self._loaded:
                self.load(system)
            self.hand_functions_arrays_like(b)
            if stream != 0 and library.is_capturing():
                if self._vectors is not None:
                    raise InputError("a solve that calls Python functions cannot be captured")
                self.native.enqueue(given, unknown, stream, from_zero)
                self.keep_for_capture(b, x)
                return None
            outcome = self.native.solve(given, unknown, stream, from_zero)
            self._has_solved = True
            return outcome

    def solve_rows(
        self, system: System, library: Library, b: Array, x: Array, from_zero: bool
    ) -> list[_core.Outcome]:
        """Both arrays are dense, with a vector in each row. It cannot be captured."""
        with self.lock:
            if system is not self._loaded:
                self.load(system)
            outcomes = self.native.solve_rows(
                library.export(b), library.export(x), library.stream_of(b), from_zero
            )
            self._has_solved = True
            return outcomes

    def keep_for_capture(self, *arrays: Array) -> None:
        """The graph will use the arrays long after the caller may have dropped them."""
        self._captured += arrays

    def has_solved(self, system: System) -> bool:
        return self._has_solved and system.matches(self._loaded)

    def forget_borrowed(self) -> None:
        """XLA's buffers are gone when its call returns."""
        if self._stored is not None and any(
            isinstance(array, XlaBuffer) for array in self._stored.arrays.values()
        ):
            self._loaded = None
        for helper in self._helpers.values():
            helper.forget_borrowed()

    def report(self, outcome: _core.Outcome, is_for_derivative: bool = False) -> None:
        remarks = outcome.remarks.splitlines()
        if outcome.status in self.settings.silent_statuses and not is_for_derivative:
            return
        # A caller who has set no tolerance does not expect more of float32 than it holds.
        is_as_expected = "rtol" not in self.settings.keywords and outcome.relative_residual < 1e-3
        if outcome.converged and (is_as_expected or is_for_derivative):
            remarks = [remark for remark in remarks if "rounding x to float32" not in remark]
        if is_for_derivative:
            # Where b is all constants, only rounding noise is left to solve for, and the derivative is zero.
            if outcome.projected_out >= 1 - 1e-15 and outcome.relative_residual <= 1:
                return
            # Projecting its b is a part of the derivative, and no fault of the caller's.
            remarks = [
                f"in a derivative's solve: {remark}" for remark in remarks if "b was projected" not in remark
            ]
        warn(remarks)
