"""A grid's matrix. Its residual restates the solver's stencil in a library's own operations, for gradients."""

from collections.abc import Collection, Mapping
from typing import Any

from ._arrays import Array, Library
from ._geometry import Geometry
from ._system import System


class GridSystem(System):
    """Fields are named as `diffusion.x`, `fixed.where` and `x_min.value`. A periodic side has none."""

    def __init__(self, geometry: Geometry, fields: Mapping[str, Any], converted: Collection[str]) -> None:
        super().__init__(geometry.shape, fields, converted)
        self.geometry = geometry

    def structure(self) -> dict[str, Any]:
        return self.geometry.description()

    def has_structure_of(self, other: System) -> bool:
        return isinstance(other, GridSystem) and self.structure() == other.structure()

    def residual(self, library: Library, b: Array, x: Array) -> Array:
        return _Stencil(self, library, x).residual(b)

    def given_values(self, library: Library, x: Array) -> Array | None:
        return _Stencil(self, library, x).fixed_values if "fixed.value" in self.arrays else None

    def linear_part(self) -> System:
        values = [name for name in self.fields if name.endswith(".value")]
        linear = super().linear_part().with_fields(dict.fromkeys(values, 0.0))
        linear.has_lost_values |= any(name in self.arrays or self.fields[name] != 0 for name in values)
        return linear

    def transposed(self) -> System:
        return self.linear_part()

    def weights(self) -> Array | None:
        return self.geometry.relative_volumes()


class _Stencil:
    """Solid and fixed cells may hold NaN, so their values are replaced before any arithmetic."""

    def __init__(self, system: GridSystem, library: Library, x: Array) -> None:
        self._fields, self._geometry = system.fields, system.geometry
        self._library, self._xp, self._like = library, library.xp, x
        self._solid = self._mask("solid")
        fixed = self._mask("fixed.where") & ~self._solid
        self._unknown = ~(self._solid | fixed)
        self.fixed_values = self._xp.where(fixed, self._field("fixed.value"), 0)
        self._x = self._xp.where(self._unknown, x, self.fixed_values)

    def _converted(self, value: Any) -> Array:
        return self._library.converted(value, self._like)

    def _field(self, name: str) -> Array:
        return self._converted(self._fields[name])

    def _mask(self, name: str) -> Array:
        return self._xp.broadcast_to(
            self._library.moved(self._fields[name] > 0, self._like), self._geometry.shape
        )

    def _cut(self, array: Array, axis: int, start: int | None, end: int | None) -> Array:
        return array[(slice(None),) * self._geometry.array_axis(axis) + (slice(start, end),)]

    def residual(self, b: Array) -> Array:
        where = self._xp.where
        outflow = where(self._unknown, self._field("reaction"), 0) * self._x
        for axis in range(self._geometry.dimensions):
            for is_upper in (False, True):
                area = self._converted(self._geometry.area_per_volume(axis, is_upper))
                outflow = outflow + area * self._flux(axis, is_upper)
        return where(self._unknown, where(self._unknown, b, 0) - outflow, 0)

    def _flux(self, axis: int, is_upper: bool) -> Array:
        """The flux out of each cell through one of its faces."""
        xp, along, letter = self._xp, self._geometry.array_axis(axis), self._geometry.axes[axis]
        side = f"{letter}_{'max' if is_upper else 'min'}"
        is_periodic = f"{side}.value" not in self._fields
        length = self._converted(self._geometry.lengths(axis))

        def beyond(array: Array) -> Array:
            return xp.roll(array, -1 if is_upper else 1, along)

        is_open = self._unknown & ~beyond(self._solid)
        if f"face_diffusion.{letter}" in self._fields:
            k = self._on_faces(axis, is_upper, is_periodic)
            conductance = 2 * xp.where(is_open, k, 0) / (length + beyond(length))
        else:
            k = self._field("diffusion" if "diffusion" in self._fields else f"diffusion.{letter}")
            k = xp.where(self._unknown, k, 1)
            k_beyond = xp.where(beyond(self._unknown), beyond(k), k)
            conductance = xp.where(is_open, 2 / (length / k + beyond(length) / k_beyond), 0)
        flux = conductance * (self._x - beyond(self._x))
        if is_periodic:
            return flux
        layer = (-1, None) if is_upper else (None, 1)
        wall = self._wall_flux(
            side, *(self._cut(array, axis, *layer) for array in (self._unknown, self._x, k, length))
        )
        parts = [self._cut(flux, axis, None, -1), wall] if is_upper else [wall, self._cut(flux, axis, 1, None)]
        return xp.concatenate(parts, along)

    def _on_faces(self, axis: int, is_upper: bool, is_periodic: bool) -> Array:
        geometry = self._geometry
        faces = self._field(f"face_diffusion.{geometry.axes[axis]}")
        faces = self._xp.broadcast_to(faces, geometry.shape_with(axis, geometry.cells[axis] + 1))
        lower = self._cut(faces, axis, None, -1)
        if not is_upper:
            return lower
        return (
            self._xp.roll(lower, -1, geometry.array_axis(axis))
            if is_periodic
            else self._cut(faces, axis, 1, None)
        )

    def _wall_flux(self, side: str, unknown: Array, x: Array, k: Array, length: Array) -> Array:
        where = self._xp.where
        a, b, value = (where(unknown, self._field(f"{side}.{name}"), 0) for name in ("a", "b", "value"))
        k = where(unknown, k, 0)
        resistance = a * length + 2 * k * b
        return 2 * k / where(resistance == 0, 1, resistance) * (a * x - value)
