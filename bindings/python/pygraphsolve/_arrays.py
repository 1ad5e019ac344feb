"""What differs between array libraries. None but NumPy is imported unless the caller has done so."""

import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._errors import InputError

Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]

FLOAT64, FLOAT32 = np.dtype(np.float64), np.dtype(np.float32)


def keeps_cells_apart(shape: Sequence[int], strides: Sequence[int]) -> bool:
    """Whether the solver can follow these strides. It cannot if they run backwards, or repeat a value."""
    span = 1
    for stride, length in sorted(zip(strides, shape, strict=True)):
        if length > 1:
            if stride < span:
                return False
            span += (length - 1) * stride
    return True


def require_real(dtype: Any, name: str) -> None:
    kind = np.dtype(dtype).kind
    if kind not in "fiub":
        problem = "is complex" if kind == "c" else "holds no numbers"
        raise InputError(f"{name} {problem} ({dtype}); only real values can be solved for")


class Library:
    """NumPy, and the base of the others."""

    xp: Any = np
    is_mutable = True

    def adopt(self, value: Any, name: str) -> Array:
        """Takes what belongs to no other library, such as a list."""
        if hasattr(value, "__cuda_array_interface__"):
            raise InputError(f"{name} is a {type(value).__name__}; on a GPU, pass CuPy, PyTorch or JAX arrays")
        if hasattr(value, "toarray"):
            raise InputError(f"{name} is sparse, but must be a dense array")
        if isinstance(value, np.ma.MaskedArray) and value.mask.any():
            raise InputError(f"{name} has masked values; fill them in first")
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            return np.from_dlpack(value)
        try:
            return np.asarray(value)
        except ValueError as error:
            raise InputError(f"{name} is not an array: {error}") from None

    def real(self, value: Any, name: str) -> Array:
        """An array of float64 or float32 that the solver can read. It is a copy only if it has to be."""
        array = value if type(value) is self.xp.ndarray else self.adopt(value, name)
        dtype = array.dtype
        if dtype != FLOAT64 and dtype != FLOAT32:
            require_real(dtype, name)
            return array.astype(FLOAT32 if dtype.char == "f" else FLOAT64, order="C")
        return array if self._can_be_followed(array) else array.copy(order="C")

    def _can_be_followed(self, array: Array) -> bool:
        if self.xp is np and not array.flags.aligned:
            return False
        return bool(array.flags.c_contiguous) or keeps_cells_apart(
            array.shape, [stride // array.itemsize for stride in array.strides]
        )

    def indices(self, value: Any, name: str) -> Array:
        """Returns a dense array of integers of 32 or 64 bits."""
        array = self.adopt(value, name)
        if array.dtype.kind not in "iu" and array.size > 0:
            raise InputError(f"{name} must be integers, not {array.dtype}")
        return self.xp.ascontiguousarray(array, np.int32 if array.dtype == np.int32 else np.int64)

    def gpu_of(self, array: Array) -> int | None:
        return None

    def stream_of(self, array: Array) -> int:
        """The stream on which the library would work on this array now."""
        return 0

    def is_capturing(self) -> bool:
        return False

    def export(self, array: Array) -> Any:
        """What the native module takes. Nothing is copied or synchronised."""
        return array

    def is_tracked(self, array: Array) -> bool:
        """Whether work on it must go through the library's own machinery, as for a gradient."""
        return False

    def is_abstract(self, array: Array) -> bool:
        """Whether it has no values yet."""
        return False

    def may_be_trained(self, array: Array) -> bool:
        """Whether an optimiser may change it, or what is derived from it now would lose its gradient."""
        return False

    def may_overlap(self, first: Array, second: Array) -> bool:
        return bool(self.xp.may_share_memory(first, second))

    def to_host(self, array: Array) -> Array:
        return np.asarray(array)

    def empty_like(self, array: Array) -> Array:
        """The new array lies in rows, whatever the order of `array`."""
        return self.xp.empty(array.shape, array.dtype)

    def empty_vector(self, size: int, like: Array) -> Array:
        """The vector is of float64, on the device of `like`."""
        return self.xp.empty(size)

    def moved(self, value: Array, like: Array) -> Array:
        """An array of any library as one of this, on the device of `like`."""
        return self.xp.asarray(value if library_of(value) is self else to_host(value))

    def converted(self, value: Array, like: Array) -> Array:
        """Does what `moved` does, and converts to the type of `like`."""
        return self.moved(value, like).astype(like.dtype)

    def copy_of(self, value: Array, like: Array) -> Array:
        """A new dense array, which is otherwise as `like`."""
        copy = self.empty_like(like)
        self.assign(copy, value)
        return copy

    def assign(self, target: Array, value: Array) -> None:
        target[...] = self.moved(value, target)

    def is_writable(self, array: Array) -> bool:
        return self.xp is not np or bool(array.flags.writeable)

    def sum_by(self, index: Array, values: Array, size: int) -> Array:
        """Entry i is the sum of the values whose index is i. Only libraries with gradients need it."""
        raise NotImplementedError


class CuPy(Library):
    def __init__(self) -> None:
        self.xp = sys.modules["cupy"]
        self._current_stream = self.xp.cuda.get_current_stream

    def adopt(self, value: Any, name: str) -> Array:
        return value

    def gpu_of(self, array: Array) -> int | None:
        return int(array.device.id)

    def stream_of(self, array: Array) -> int:
        return int(self._current_stream(array.data.device_id).ptr)

    def is_capturing(self) -> bool:
        return bool(self._current_stream().is_capturing())

    def export(self, array: Array) -> Any:
        return array.__dlpack__(stream=-1)

    def to_host(self, array: Array) -> Array:
        return array.get()

    def empty_like(self, array: Array) -> Array:
        if array.data.device_id == self.xp.cuda.runtime.getDevice():
            return self.xp.ndarray(array.shape, array.dtype)
        with array.device:
            return self.xp.ndarray(array.shape, array.dtype)

    def empty_vector(self, size: int, like: Array) -> Array:
        with like.device:
            return self.xp.empty(size)


NUMPY = Library()
_by_type: dict[type, Library] = {}
_by_name: dict[str, Library] = {}


def _find_library(value: Any) -> Library:
    from . import _jax_arrays, _torch_arrays

    for name, array_type, make in (
        ("cupy", "ndarray", CuPy),
        ("torch", "Tensor", _torch_arrays.PyTorch),
        ("jax", "Array", _jax_arrays.Jax),
    ):
        if isinstance(value, getattr(sys.modules.get(name), array_type, ())):
            return _by_name.get(name) or _by_name.setdefault(name, make())
    return _jax_arrays.XLA if isinstance(value, _jax_arrays.XlaBuffer) else NUMPY


def library_of(value: Any) -> Library:
    try:
        return _by_type[type(value)]
    except KeyError:
        return _by_type.setdefault(type(value), _find_library(value))


def real(value: Any, name: str) -> Array:
    return library_of(value).real(value, name)


def to_host(array: Array) -> Array:
    return library_of(array).to_host(array)


def export(array: Array) -> Any:
    return library_of(array).export(array)


def reshaped(array: Array, shape: Shape) -> Array:
    return array if array.shape == shape else library_of(array).adopt(array.reshape(shape), "an array")


def is_same_memory(first: Array, second: Array) -> bool:
    def layout(array: Array) -> tuple[Any, ...]:
        strides = array.stride() if hasattr(array, "stride") else getattr(array, "strides", None)
        return library_of(array), _core.address_of(export(array)), array.shape, strides, array.dtype

    return first is second or layout(first) == layout(second)


def is_copy(array: Array, given: Any) -> bool:
    """Whether `real` has made a new array, which may then be written."""
    library = library_of(array)
    if library is NUMPY:
        return bool(array.flags.owndata) and array is not given and not np.may_share_memory(array, given)
    return library.is_mutable and array is not given
