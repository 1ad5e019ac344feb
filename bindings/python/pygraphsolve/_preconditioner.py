"""A solver's preconditioner, for the Krylov methods of other libraries."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Array, library_of, reshaped
from ._errors import InputError
from ._ranks import together

if TYPE_CHECKING:
    from ._solver import Solver


class Preconditioner:
    """Applies M⁻¹. SciPy and CuPy take it as `M`. It follows the updates of the solver that made it."""

    dtype = np.dtype(np.float64)

    def __init__(self, solver: "Solver") -> None:
        self._solver, self._engine = solver, solver._engine
        settings = self._engine.settings
        # Other libraries' methods take M to be exactly linear, which a cycle in FP32 is not.
        if "precision" not in settings.keywords:
            exact = replace(settings, keywords={**settings.keywords, "precision": "double"})
            self._engine = self._engine.helper("preconditioner", exact)
        if not solver._system.is_abstract():
            with self._engine.lock:
                self._engine.load(solver._system)

    @property
    def shape(self) -> tuple[int, int]:
        """(n, n), for n unknowns."""
        return (self._solver._system.size,) * 2

    def matvec(self, r: Array) -> Array:
        """Returns M⁻¹r, as an array like r. No boundary values are added, and no mean is taken out."""
        engine, system = self._engine, self._solver._system
        library = library_of(r)
        given = together(engine.comm, lambda: self._checked(r))
        vector = reshaped(given, system.shape)
        is_on_host = library.gpu_of(vector) is None
        if is_on_host:
            vector = np.ascontiguousarray(library.to_host(vector), np.float64)
        used = library_of(vector)
        z, stream = used.empty_like(vector), used.stream_of(vector)
        with engine.lock:
            engine.load(system)
            engine.hand_functions_arrays_like(given)
            engine.native.precondition(used.export(vector), used.export(z), stream)
            if stream != 0 and used.is_capturing():
                engine.keep_for_capture(vector, z)
            if not used.is_mutable:
                engine.native.wait(stream)
        return reshaped(library.converted(z, given) if is_on_host else z, given.shape)

    def _checked(self, r: Any) -> Array:
        library, system = library_of(r), self._solver._system
        vector = library.real(r, "r")
        if library.is_abstract(vector) or system.is_abstract():
            raise InputError("JAX cannot trace a preconditioner; use Solver.solve")
        if vector.shape not in (system.shape, (system.size,), (system.size, 1)):
            raise InputError(f"r has shape {tuple(vector.shape)}, but ({system.size},) is needed")
        return vector

    def matmat(self, r: Array) -> Array:
        """Applies `matvec` to each column."""
        return library_of(r).xp.stack([self.matvec(r[:, column]) for column in range(r.shape[1])], 1)

    def __call__(self, r: Array) -> Array:
        """Takes a vector, or several as columns."""
        has_columns = np.ndim(r) == 2 and tuple(np.shape(r)) != self._solver._system.shape
        return self.matmat(r) if has_columns else self.matvec(r)

    __matmul__ = dot = __call__
