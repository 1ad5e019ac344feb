"""Matrices in compressed sparse rows, and their transposes."""

from functools import cached_property
from typing import Any

import numpy as np

from ._arrays import Array, Library, export, is_copy, is_same_memory, library_of, real, reshaped, to_host
from ._errors import InputError
from ._system import System

NULL_SPACES = ["auto", "constant", "none"]


class Pattern:
    """Where a matrix's entries are. What only gradients need is worked out on the host, on demand."""

    def __init__(self, offsets: Array, columns: Array, is_callers: bool = True) -> None:
        #: The caller gave compressed rows, and so knows the order of the entries.
        self.is_callers = is_callers
        self.offsets = library_of(offsets).indices(offsets, "the offsets")
        self.columns = library_of(columns).indices(columns, "the columns")
        if self.offsets.ndim != 1 or self.columns.ndim != 1 or self.offsets.shape[0] == 0:
            raise InputError("a matrix's offsets and columns must each have one axis")
        self.size = int(self.offsets.shape[0]) - 1
        self._copies: dict[tuple[str, Library, int | None], Array] = {}

    def equals(self, other: "Pattern") -> bool:
        pairs = ((self.offsets, other.offsets), (self.columns, other.columns))
        return all(is_same_memory(a, b) or np.array_equal(to_host(a), to_host(b)) for a, b in pairs)

    @cached_property
    def row_of_entry(self) -> Array:
        return np.repeat(np.arange(self.size), np.diff(to_host(self.offsets)))

    @cached_property
    def column_of_entry(self) -> Array:
        return to_host(self.columns).astype(np.int64)

    @cached_property
    def order_by_columns(self) -> Array:
        return np.argsort(self.column_of_entry, kind="stable")

    @cached_property
    def transposed(self) -> "Pattern":
        counts = np.bincount(self.column_of_entry, minlength=self.size)
        return Pattern(np.concatenate([[0], np.cumsum(counts)]), self.row_of_entry[self.order_by_columns])

    @cached_property
    def is_symmetric(self) -> bool:
        return np.array_equal(
            self.row_of_entry[self.order_by_columns], self.column_of_entry
        ) and np.array_equal(self.column_of_entry[self.order_by_columns], self.row_of_entry)

    def beside(self, like: Array, name: str) -> Array:
        """One of the lists of entries above, in the library and on the device of `like`."""
        library = library_of(like)
        key = (name, library, None if library.is_abstract(like) else library.gpu_of(like))
        if key not in self._copies:
            self._copies[key] = library.moved(getattr(self, name), like)
        return self._copies[key]


class CsrSystem(System):
    def __init__(self, pattern: Pattern, given: Any, null_space: str, is_converted: bool = False) -> None:
        values = real(given, "the matrix")
        if values.shape != pattern.columns.shape:
            raise InputError(
                f"the values have shape {tuple(values.shape)}, but A has {len(pattern.columns)} entries"
            )
        super().__init__(
            (pattern.size,), {"values": values}, ["values"] if is_converted or is_copy(values, given) else []
        )
        self.pattern, self.null_space = pattern, null_space

    def structure(self) -> dict[str, Any]:
        return {
            "rows": self.size,
            "offsets": export(self.pattern.offsets),
            "columns": export(self.pattern.columns),
            "null_space": NULL_SPACES.index(self.null_space),
        }

    def has_structure_of(self, other: System) -> bool:
        return isinstance(other, CsrSystem) and self.pattern.equals(other.pattern)

    def residual(self, library: Library, b: Array, x: Array) -> Array:
        return b - self._product(library, x, "row_of_entry", "column_of_entry")

    def _product(self, library: Library, x: Array, rows: str, columns: str) -> Array:
        terms = library.converted(self.fields["values"], x) * x[self.pattern.beside(x, columns)]
        return library.sum_by(self.pattern.beside(x, rows), terms, self.size)

    def transposed(self) -> System:
        return TransposedSystem(self)


class TransposedSystem(CsrSystem):
    """Its fields include what the solver will ask, since inside a compiled function it cannot compute that."""

    def __init__(self, original: CsrSystem) -> None:
        self.__dict__.update(original.__dict__, is_for_derivative=True)
        values = original.fields["values"]
        library = library_of(values)
        mirrored = real(values[original.pattern.beside(values, "order_by_columns")], "the matrix")
        is_symmetric = reshaped((mirrored == values).all() & original.pattern.is_symmetric, (1,))
        self._take(
            {"values": values, "mirrored": mirrored, "is_symmetric": library.converted(is_symmetric, values)}
        )

    def residual(self, library: Library, b: Array, x: Array) -> Array:
        return b - self._product(library, x, "column_of_entry", "row_of_entry")

    def transposed(self) -> CsrSystem:
        return self._as_rows(self.pattern, self.fields["values"], self.null_space)

    def in_rows(self) -> CsrSystem:
        """This matrix as the solver takes it."""
        null_space = "none" if self.null_space == "none" else "auto"
        return self._as_rows(self.pattern.transposed, self.fields["mirrored"], null_space)

    def _as_rows(self, pattern: Pattern, values: Array, null_space: str) -> CsrSystem:
        rows = CsrSystem.__new__(CsrSystem)
        rows.__dict__.update(self.__dict__, pattern=pattern, null_space=null_space)
        rows._take({"values": values})
        return rows
