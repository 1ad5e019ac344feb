"""Where a grid's cells are."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Array, Shape, library_of, real, to_host
from ._errors import InputError, require_known

AXES = "xyz"


def _counts(given: Any, name: str) -> tuple[int, ...]:
    try:
        counts = tuple(map(operator.index, given if np.iterable(given) else [given]))
    except TypeError:
        raise InputError(f"{name} must be whole numbers, x first, but is {given!r}") from None
    if any(abs(count) >= 1 << 62 for count in counts):
        raise InputError(f"{name} is out of range: {given!r}")
    return counts


def _numbers(given: Any, name: str, count: int) -> tuple[float, ...]:
    array = real(given, name)
    library = library_of(array)
    if library.is_tracked(array) and not library.is_abstract(array):
        raise InputError(f"there is no gradient with respect to {name}; detach it")
    values = np.atleast_1d(to_host(array))
    if values.shape != (count,):
        raise InputError(f"{name} has shape {values.shape}, but {count} numbers are needed")
    return tuple(values.tolist())


class Geometry:
    """Axes count from x, which is the last axis of an array."""

    def __init__(self, cells: Any, lower: Any, upper: Any, edges: Any, coordinates: str, box: Any) -> None:
        self.cells = _counts(cells, "cells")
        self.dimensions = count = len(self.cells)
        if not 1 <= count <= 3 or min(self.cells) < 1:
            raise InputError(f"cells must be one, two or three positive counts, but is {cells!r}")
        self.axes = AXES[:count]
        self.lower = (0.0,) * count if lower is None else _numbers(lower, "lower", count)
        self.upper = (1.0,) * count if upper is None else _numbers(upper, "upper", count)
        require_known([coordinates], ["cartesian", "cylindrical"], "coordinates")
        self.is_cylindrical = coordinates == "cylindrical"
        edges = {} if edges is None else edges
        if not isinstance(edges, Mapping):
            raise InputError("edges must be a dict by axis, such as {'y': array}")
        require_known(edges, list(self.axes), "axis of edges")
        self.stretched = {
            AXES.index(axis): _numbers(given, f"edges.{axis}", self.cells[AXES.index(axis)] + 1)
            for axis, given in edges.items()
        }
        self.is_part = box is not None
        self.own_first, self.own_cells = self._box(box) if self.is_part else ((0,) * count, self.cells)
        self.shape: Shape = self.own_cells[::-1]

    def _box(self, box: Any) -> tuple[tuple[int, ...], tuple[int, ...]]:
        if not isinstance(box, Mapping) or set(box) != {"first", "cells"}:
            raise InputError("box must be {'first': [...], 'cells': [...]}")
        first, cells = _counts(box["first"], "box.first"), _counts(box["cells"], "box.cells")
        if len(first) != self.dimensions or len(cells) != self.dimensions or min(first + cells) < 0:
            raise InputError(f"box needs {self.dimensions} numbers from 0 up in both first and cells")
        return first, cells

    def description(self) -> dict[str, Any]:
        unused = 3 - self.dimensions
        return {
            "cells": self.cells,
            "lower": self.lower + (0.0,) * unused,
            "upper": self.upper + (1.0,) * unused,
            "edges": [self.stretched.get(axis, ()) for axis in range(3)],
            "is_cylindrical": self.is_cylindrical,
            "own_first": self.own_first,
            "own_cells": self.own_cells,
        }

    def array_axis(self, axis: int) -> int:
        return self.dimensions - 1 - axis

    def shape_with(self, axis: int, length: int) -> Shape:
        return tuple(length if along == axis else count for along, count in enumerate(self.own_cells))[::-1]

    def faces(self, axis: int) -> tuple[Array, Array]:
        """The lower and the upper coordinate of each own cell, shaped to broadcast against a field."""
        even = (self.lower[axis], self.upper[axis], self.cells[axis] + 1)
        edges = np.array(self.stretched[axis]) if axis in self.stretched else np.linspace(*even)
        own = edges[self.own_first[axis] :][: self.own_cells[axis] + 1]
        own = own.reshape((1,) * self.array_axis(axis) + (-1,) + (1,) * axis)
        return np.delete(own, -1, self.array_axis(axis)), np.delete(own, 0, self.array_axis(axis))

    def centres(self, axis: int) -> Array:
        lower, upper = self.faces(axis)
        return (lower + upper) / 2

    def widths(self, axis: int) -> Array:
        lower, upper = self.faces(axis)
        return upper - lower

    def lengths(self, axis: int) -> Array:
        """Gives the `widths`, but as true lengths even if the axis is an angle."""
        is_angle = self.is_cylindrical and self.dimensions == 3 and axis == 1
        return self.widths(axis) * self.centres(0) if is_angle else self.widths(axis)

    def area_per_volume(self, axis: int, is_upper: bool) -> Array:
        widening = self.faces(0)[is_upper] / self.centres(0) if self.is_cylindrical and axis == 0 else 1
        return widening / self.lengths(axis)

    def relative_volumes(self) -> Array | None:
        """Returns None if all cells are equally large."""
        if not self.stretched and not self.is_cylindrical:
            return None
        volumes = self.centres(0) if self.is_cylindrical else 1
        for axis in self.stretched:
            volumes = volumes * self.widths(axis)
        return volumes / np.mean(volumes)
