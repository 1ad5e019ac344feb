"""Grids, from the keys of a configuration's `problem`."""

import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._arrays import Array, Shape, is_copy, library_of, real, reshaped, to_host
from ._errors import InputError, require_known
from ._geometry import Geometry
from ._grid_system import GridSystem

_CONDITIONS = "'periodic', {'dirichlet': V}, {'neumann': V} or {'robin': {'a': A, 'b': B, 'value': V}}"


class Grid:
    """The problem ``reaction·u − div(diffusion·grad u) = source`` on a box of cells.

    The keywords are those of `problem` in a configuration. A field is a number, or an array of shape
    ``(nz, ny, nx)`` less the axes that the grid lacks. Arrays are not copied.

    Parameters
    ----------
    cells
        One, two or three counts, x first.
    lower, upper
        The corners. By default the box is the unit box.
    edges
        The faces of stretched axes, such as ``{"y": array}``, with one value more than there are cells.
    coordinates
        ``"cartesian"``, or ``"cylindrical"`` for (r), (r, z) or (r, θ, z).
    diffusion
        A positive field, or a list with one for each axis. By default 1.
    face_diffusion
        In place of `diffusion`, a list with the values on the faces normal to each axis.
    reaction
        A field.
    solid
        A field. Cells in which it is positive take no part.
    fixed
        ``{"where": field, "value": field}``. Cells in which the first is positive hold the second.
    boundary
        Conditions by side (``"x_min"``), axis (``"x"``) or ``"all"``; the most specific wins. Each is
        ``"periodic"``, ``{"dirichlet": V}``, ``{"neumann": V}`` or ``{"robin": {"a": A, "b": B, "value": V}}``.
        An array is shaped like the grid, with one cell across the wall or without that axis. By default u = 0.
    source, initial_guess
        Fields that `Solver.solve` takes if it is given no b, or no x0.
    box
        With several ranks, ``{"first": [...], "cells": [...]}``: the part that this rank's arrays cover.
    """

    def __init__(
        self,
        cells: Sequence[int] | int,
        *,
        lower: Sequence[float] | None = None,
        upper: Sequence[float] | None = None,
        edges: Mapping[str, Array] | None = None,
        coordinates: str = "cartesian",
        diffusion: Any = None,
        face_diffusion: Any = None,
        reaction: Any = 0.0,
        solid: Any = 0.0,
        fixed: Mapping[str, Any] | None = None,
        boundary: Mapping[str, Any] | None = None,
        source: Any = None,
        initial_guess: Any = None,
        box: Mapping[str, Sequence[int]] | None = None,
    ) -> None:
        self._keywords = {name: value for name, value in locals().items() if name != "self"}
        self._geometry = geometry = Geometry(cells, lower, upper, edges, coordinates, box)
        reader = _FieldReader(geometry)
        reader.read_diffusion(diffusion, face_diffusion)
        reader.read("reaction", reaction, geometry.shape)
        reader.read("solid", solid, geometry.shape)
        reader.read_fixed({"where": 0.0} if fixed is None else fixed)
        reader.read_boundary({} if boundary is None else boundary)
        self._system = GridSystem(geometry, reader.fields, reader.converted)
        vectors = _FieldReader(geometry)
        for name, value in (("source", source), ("initial_guess", initial_guess)):
            if value is not None:
                vectors.read(name, value, geometry.shape)
        self._vectors = vectors.fields

    @property
    def shape(self) -> Shape:
        """That of a field: the counts of cells with x last. With a `box`, those of the box."""
        return self._geometry.shape

    def centres(self) -> tuple[Array, ...]:
        """The coordinates of the cells' centres, x first, as NumPy arrays of the grid's shape."""
        axes = range(self._geometry.dimensions)
        return tuple(np.broadcast_to(self._geometry.centres(axis), self.shape).copy() for axis in axes)

    def replace(self, **changes: Any) -> "Grid":
        """The same grid but for these keywords."""
        require_known(changes, self._keywords, "key of a grid")
        return Grid(**{**self._keywords, **changes})

    def __repr__(self) -> str:
        return f"Grid(cells={list(self._geometry.cells)})"


def _condition(given: Any, name: str) -> Mapping[str, Any] | None:
    """Returns the condition as a, b and value. None stands for periodic."""
    if isinstance(given, str) and given == "periodic":
        return None
    if not isinstance(given, Mapping) or len(given) != 1:
        raise InputError(f"boundary.{name} must be {_CONDITIONS}")
    require_known(given, ["dirichlet", "neumann", "robin"], f"condition in boundary.{name},")
    ((kind, value),) = given.items()
    if kind != "robin":
        return {"a": kind == "dirichlet", "b": kind == "neumann", "value": value}
    if not isinstance(value, Mapping) or not {"a", "b"} <= set(value):
        raise InputError(f"boundary.{name}.robin must be {{'a': A, 'b': B, 'value': V}}")
    require_known(value, ["a", "b", "value"], f"key of boundary.{name}.robin,")
    return {"value": 0.0, **value}


class _FieldReader:
    """Makes each field a float, or an array of its full shape."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self.fields: dict[str, Any] = {}
        self.converted: set[str] = set()

    def read(self, name: str, value: Any, shape: Shape, *other_shapes: Shape) -> None:
        if isinstance(value, numbers.Real):
            self.fields[name] = float(value)
            return
        if isinstance(value, str | Mapping):
            raise InputError(
                f"{name} must be a number or an array. Formulas and files are for run(); "
                "Grid.centres() gives x, y and z"
            )
        array = real(value, name)
        library = library_of(array)
        if array.shape == ():
            if not library.is_tracked(array):
                self.fields[name] = float(to_host(array))
                return
            array = real(library.xp.broadcast_to(array, shape) * 1, name)
        if array.shape not in (shape, (math.prod(shape),), *other_shapes):
            raise InputError(f"{name} has shape {tuple(array.shape)}, but {shape} is needed, with x last")
        if is_copy(array, value):
            self.converted.add(name)
        self.fields[name] = reshaped(array, shape)

    def read_diffusion(self, in_cells: Any, on_faces: Any) -> None:
        geometry = self._geometry
        if on_faces is not None and in_cells is not None:
            raise InputError("face_diffusion stands in place of diffusion; give only one of them")
        if on_faces is None and not isinstance(in_cells, list | tuple):
            self.read("diffusion", 1.0 if in_cells is None else in_cells, geometry.shape)
            return
        key, given = ("diffusion", in_cells) if on_faces is None else ("face_diffusion", on_faces)
        by_axis = given if isinstance(given, list | tuple) else [given] * geometry.dimensions
        if len(by_axis) != geometry.dimensions:
            raise InputError(
                f"{key} is a list of {len(by_axis)}, but a list needs one field for each of the "
                f"{geometry.dimensions} axes; give a single field as an array"
            )
        for axis, value in enumerate(by_axis):
            length = geometry.own_cells[axis] + (on_faces is not None)
            self.read(f"{key}.{geometry.axes[axis]}", value, geometry.shape_with(axis, length))

    def read_fixed(self, fixed: Any) -> None:
        if not isinstance(fixed, Mapping) or "where" not in fixed:
            raise InputError("fixed must be {'where': field, 'value': field}")
        require_known(fixed, ["where", "value"], "key of fixed")
        for key in ("where", "value"):
            self.read(f"fixed.{key}", fixed.get(key, 0.0), self._geometry.shape)

    def read_boundary(self, boundary: Any) -> None:
        geometry = self._geometry
        if not isinstance(boundary, Mapping):
            raise InputError("boundary must be a dict by side, axis or 'all', such as {'all': 'periodic'}")
        sides = {f"{letter}_{end}": axis for axis, letter in enumerate(geometry.axes) for end in ("min", "max")}
        require_known(boundary, ["all", *geometry.axes, *sides], f"side of a {geometry.dimensions}D grid,")
        conditions = {
            name: _condition(given, name) for name, given in {"all": {"dirichlet": 0.0}, **boundary}.items()
        }
        for side, axis in sides.items():
            condition = next(conditions[name] for name in (side, side[0], "all") if name in conditions)
            layer, across = geometry.shape_with(axis, 1), geometry.array_axis(axis)
            for key, value in (condition or {}).items():
                self.read(f"{side}.{key}", value, layer, layer[:across] + layer[across + 1 :])
