"""JAX's arrays, and the buffers that XLA hands to a foreign function."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arrays import FLOAT32, FLOAT64, NUMPY, Array, Library, Shape, library_of, require_real, to_host
from ._errors import InputError

_DLPACK_CUDA = 2


def _gpu_by_dlpack(array: Any) -> int | None:
    kind, ordinal = array.__dlpack_device__()
    return int(ordinal) if kind == _DLPACK_CUDA else None


class Jax(Library):
    """Its streams cannot be seen from outside, so outside a compiled function every array is waited for.

    That must come before a solver's lock is taken, since a compiled solve ahead in the queue may need the lock.
    """

    is_mutable = False

    def __init__(self) -> None:
        self._jax = sys.modules["jax"]
        self.xp = self._jax.numpy
        # Compiled, it is several times quicker to call. Its argument decides the device.
        self._zeros_like = self._jax.jit(lambda array: self.xp.zeros_like(array), keep_unused=True)

    def adopt(self, value: Any, name: str) -> Array:
        if self.is_abstract(value):
            return value
        devices = value.devices()
        if len(devices) != 1 or next(iter(devices)).platform not in ("cpu", "gpu", "cuda"):
            raise InputError(f"{name} must lie whole on the CPU or on one GPU, but is on {devices}")
        return value.block_until_ready()

    def real(self, value: Any, name: str) -> Array:
        if value.dtype != FLOAT64 and value.dtype != FLOAT32:
            if not self.xp.issubdtype(value.dtype, self.xp.floating):
                require_real(value.dtype, name)
            value = value.astype(float)
        return self.adopt(value, name)

    def indices(self, value: Any, name: str) -> Array:
        if value.dtype in (np.int32, np.int64) and not self.is_abstract(value):
            return self.adopt(value, name)
        return NUMPY.indices(self.to_host(value), name)

    def gpu_of(self, array: Array) -> int | None:
        return _gpu_by_dlpack(array)

    def export(self, array: Array) -> Any:
        return array.block_until_ready().__dlpack__()

    def is_tracked(self, array: Array) -> bool:
        return isinstance(array, self._jax.core.Tracer)

    is_abstract = is_tracked

    def to_host(self, array: Array) -> Array:
        if self.is_abstract(array):
            raise InputError(
                "JAX traces an array that must be known at once, such as a matrix's indices or a grid's edges; "
                "pass that one from NumPy"
            )
        return np.asarray(array)

    def empty_like(self, array: Array) -> Array:
        with self._jax.ensure_compile_time_eval():
            return self._zeros_like(array).block_until_ready()

    def moved(self, value: Array, like: Array) -> Array:
        if library_of(value) is self:
            return value
        # A result that is kept for later must not belong to a trace.
        with self._jax.ensure_compile_time_eval():
            return self.xp.asarray(to_host(value))

    def assign(self, target: Array, value: Array) -> None:
        """The target must have been made here, and not yet handed out."""
        if library_of(value) is not self or value.dtype != target.dtype:
            value = np.ascontiguousarray(to_host(value), target.dtype)
        _core.copy(self.export(target), library_of(value).export(value), 0)

    def is_writable(self, array: Array) -> bool:
        return False

    def sum_by(self, index: Array, values: Array, size: int) -> Array:
        return self.xp.zeros(size, values.dtype).at[index].add(values)


@dataclass(frozen=True, eq=False)
class XlaBuffer:
    """The buffer lasts only for one call."""

    buffer: Any
    stream: int

    @property
    def shape(self) -> Shape:
        return tuple(self.buffer.shape)

    @property
    def dtype(self) -> Any:
        return self.buffer.dtype


class Xla(Library):
    """JAX may not be called while it runs a foreign function, so this does without it."""

    def gpu_of(self, array: Array) -> int | None:
        return _gpu_by_dlpack(array.buffer)

    def stream_of(self, array: Array) -> int:
        return int(array.stream)

    def export(self, array: Array) -> Any:
        return array.buffer.__dlpack__()

    def to_host(self, array: Array) -> Array:
        copy = np.empty(array.shape, array.dtype)
        _core.copy(copy, self.export(array), array.stream)
        return copy

    def assign(self, target: Array, value: Array) -> None:
        source = (
            self.export(value) if isinstance(value, XlaBuffer) else np.ascontiguousarray(value, target.dtype)
        )
        _core.copy(self.export(target), source, target.stream)


XLA = Xla()
