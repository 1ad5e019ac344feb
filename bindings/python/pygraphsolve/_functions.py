"""Operators, preconditioners and callbacks that are Python functions."""

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._arrays import NUMPY, Array, library_of, real, require_real, to_host
from ._errors import InputError
from ._system import System


def as_function(operator: Any, name: str, size: int) -> Callable[[Array], Array]:
    """Takes a LinearOperator, a matrix or a plain function."""
    shape = getattr(operator, "shape", None)
    if shape is not None and tuple(shape) != (size, size):
        raise InputError(f"{name} has shape {tuple(shape)}, but {(size, size)} is needed")
    if library_of(operator) is NUMPY and isinstance(getattr(operator, "dtype", None), np.dtype):
        require_real(operator.dtype, name)
    if hasattr(operator, "matvec"):
        return operator.matvec  # type: ignore[no-any-return]
    if shape is not None:
        return lambda vector: operator @ _in_type_of(operator, vector)
    if callable(operator):
        return operator  # type: ignore[no-any-return]
    raise InputError(f"{name} must be a matrix, a LinearOperator or a function, not {type(operator).__name__}")


def _in_type_of(matrix: Any, vector: Array) -> Array:
    """PyTorch multiplies only equal types."""
    library = library_of(matrix)
    return library.converted(vector, matrix) if library is not NUMPY else vector


def weakly(function: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
    """The native solver holds functions weakly, as the garbage collector cannot follow a cycle through it."""
    proxy = weakref.proxy(function)
    return lambda vector, product: proxy(vector, product)


class Vectors:
    """Passes the solver's vectors to Python as new arrays like b, which a function may keep or change."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.like: Array = None

    def read(self, vector: Any) -> Array:
        library = library_of(self.like)
        copy = (library if library.is_mutable else NUMPY).empty_vector(self.size, self.like)
        # New memory may still be in use on the library's own stream, so the copy goes there.
        _core.copy(library_of(copy).export(copy), vector, library_of(copy).stream_of(copy))
        return copy if library.is_mutable else library.moved(copy, self.like)

    def applying(self, operator: Any, name: str) -> Callable[[Any, Any], None]:
        function = as_function(operator, name, self.size)
        wants_doubles = str(getattr(operator, "dtype", "")).endswith("float64")

        def apply(vector: Any, product: Any) -> None:
            given = self.read(vector)
            if not wants_doubles and given.dtype != self.like.dtype:
                given = library_of(given).converted(given, self.like)
            result = real(function(given), f"the result of {name}")
            if result.shape not in ((self.size,), (self.size, 1), (1, self.size)):
                raise InputError(f"{name} returned shape {tuple(result.shape)}, but ({self.size},) is needed")
            library = library_of(result)
            if not library.is_mutable:
                library, result = NUMPY, to_host(result)
            dense = library.empty_vector(self.size, result)
            library.assign(dense, result.reshape(-1))
            _core.copy(product, library.export(dense), library.stream_of(dense))

        return apply

    def showing(self, function: Callable[[Array], None]) -> Callable[[Any, Any], None]:
        return lambda vector, _: function(self.read(vector))


class OperatorSystem(System):
    def __init__(self, operator: Any) -> None:
        super().__init__((int(operator.shape[0]),), {})
        self.operator = operator
        #: The native solver holds it only weakly.
        self.apply: Callable[[Any, Any], None] | None = None
        self.is_for_gpu = type(operator).__module__.startswith("cupy")

    def structure(self) -> dict[str, Any]:
        return {"rows": self.size}

    def has_structure_of(self, other: System) -> bool:
        return False
