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
        self.fields: dict[str, Any] = {}
        self._identities: dict[str, Any] = {}
        self._backups: dict[str, Array] = {}
        self._take(fields)

    def _take(self, fields: Mapping[str, Any]) -> None:
        self._identities = {
            name: self._identities[name] if name in self.fields and self.fields[name] is field else field
            for name, field in fields.items()
        }
        self.fields = dict(fields)
        self.arrays = {name: field for name, field in fields.items() if not isinstance(field, float)}
        self._libraries = [(library_of(array), array) for array in self.arrays.values()]

    def with_fields(self: Same, changes: Mapping[str, Any]) -> Same:
        changed = copy.copy(self)
        changed._take({**self.fields, **changes})
        return changed

    def preserved(self: Same, tracker: Library) -> Same:
        """For a later backward pass, this copies the arrays whose changes the tracker would not notice."""
        for name, array in self.arrays.items():
            library = library_of(array)
            if library.is_mutable and library is not tracker and name not in self._backups:
                self._backups[name] = library.copy_of(array, array)
        preserved = self.with_fields(self._backups)
        preserved._identities = self._identities
        return preserved

    def matches(self, other: "System | None") -> bool:
        if other is None or self._origin is not other._origin or self.fields.keys() != other.fields.keys():
            return False
        pairs = ((identity, other._identities[name]) for name, identity in self._identities.items())
        return all(a is b or (isinstance(a, float) and isinstance(b, float) and a == b) for a, b in pairs)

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
        """Describes all but the fields, in the terms of the native module."""
        raise NotImplementedError

    def has_structure_of(self, other: "System") -> bool:
        raise NotImplementedError

    def description(self) -> dict[str, Any]:
        return {
            **self.structure(),
            **self.fields,
            **{name: export(array) for name, array in self.arrays.items()},
        }

    # Gradients use what follows. If x solves the system, then dx = G·d(residual) + d(given_values), where G
    # solves `linear_part`. The transpose of G is `transposed`, between a division by the weights and a product.

    def residual(self, library: Library, b: Array, x: Array) -> Array:
        """b − Ax, by operations that the library can differentiate."""
        raise NotImplementedError

    def given_values(self, library: Library, x: Array) -> Array | None:
        """The entries of x that are given and not solved for, with zeros elsewhere."""
        return None

    def linear_part(self) -> "System":
        """Returns the system without the values that it adds to b."""
        linear = copy.copy(self)
        linear.is_for_derivative = True
        return linear

    def transposed(self) -> "System":
        raise NotImplementedError

    def weights(self) -> Array | None:
        return None
