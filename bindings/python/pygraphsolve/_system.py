"""What the solver and the gradients need to know of any kind of matrix."""

import copy
import math
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from ._arrays import Array, Library, Shape, export, library_of

Same = TypeVar("Same", bound="System")


class System:
    """A matrix that never changes. Its fields are numbers or arrays; all else is its structure."""

    #: It answers for a derivative, and so takes no absolute tolerance.
    is_for_derivative = False
    #: It is the linear part of a system that has more than that.
    has_lost_values = False

    def __init__(self, shape: Shape, fields: Mapping[str, Any], converted: Collection[str] = ()) -> None:
        self.shape = shape
        #: The fields that are copies, and not the caller's own memory.
        self.converted = converted
        self.size = math.prod(shape)
        # Systems that are derived from this one share it. It tells them from an update with the same arrays.
        self._origin = object()
        self._take(fields)

    def _take(self, fields: Mapping[str, Any]) -> None:
        self.fields = dict(fields)
        self.arrays = {name: field for name, field in fields.items() if not isinstance(field, float)}
        self._libraries = [(library_of(array), array) for array in self.arrays.values()]
        self._versions = [library.version_of(array) for library, array in self._libraries]

    def with_fields(self: Same, changes: Mapping[str, Any]) -> Same:
        changed = copy.copy(self)
        changed._take({**self.fields, **changes})
        return changed

    def matches(self, other: "System | None") -> bool:
        if other is None or self._origin is not other._origin or self._versions != other._versions:
            return False
        return self.fields.keys() == other.fields.keys() and all(
            field is other.fields[name]
            or (name not in self.arrays and name not in other.arrays and field == other.fields[name])
            for name, field in self.fields.items()
        )

    def tracker(self) -> Library | None:
        """The library that follows one of its arrays, for a gradient or a compiled function."""
        for library, array in self._libraries:
            if library.is_tracked(array):
                return library
        return None

    def is_abstract(self) -> bool:
        return any(library.is_abstract(array) for library, array in self._libraries)

    def array_on_gpu(self) -> Array | None:
        return next((array for library, array in self._libraries if library.gpu_of(array) is not None), None)

    def structure(self) -> dict[str, Any]:
        """In the terms of the native module."""
        raise NotImplementedError

    def has_structure_of(self, other: "System") -> bool:
        raise NotImplementedError

    def description(self) -> dict[str, Any]:
        return {
            **self.structure(),
            **self.fields,
            **{name: export(array) for name, array in self.arrays.items()},
        }

    # Gradients rest on the rest. If x solves the system, then dx = G·d(residual) + d(given_values), where G
    # solves `linear_part`. The transpose of G is `transposed`, between a division by the weights and a product.

    def residual(self, library: Library, b: Array, x: Array) -> Array:
        """b − Ax, by operations that the library can differentiate."""
        raise NotImplementedError

    def given_values(self, library: Library, x: Array) -> Array | None:
        """The entries of x that are given and not solved for, with zeros elsewhere."""
        return None

    def linear_part(self) -> "System":
        """Without the values that it adds to b."""
        linear = copy.copy(self)
        linear.is_for_derivative = True
        return linear

    def transposed(self) -> "System":
        raise NotImplementedError

    def weights(self) -> Array | None:
        return None
