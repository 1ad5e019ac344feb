"""PyTorch's tensors."""

import sys
from typing import Any

import numpy as np

from ._arrays import Array, Library, keeps_cells_apart, library_of, to_host
from ._errors import InputError


class PyTorch(Library):
    def __init__(self) -> None:
        self.xp = torch = sys.modules["torch"]
        self._floats = (torch.float64, torch.float32)
        self._to_dlpack = torch.utils.dlpack.to_dlpack
        self._unpack_dual = torch.autograd.forward_ad.unpack_dual
        # The public way builds an object, which takes several microseconds.
        self._current_stream = getattr(
            torch._C, "_cuda_getCurrentRawStream", lambda gpu: torch.cuda.current_stream(gpu).cuda_stream
        )

    def adopt(self, value: Any, name: str) -> Array:
        if not (value.is_cuda or value.is_cpu):
            raise InputError(f"{name} is on the device '{value.device}'; only cpu and cuda can be used")
        if value.layout is not self.xp.strided:
            raise InputError(f"{name} is sparse, but must be a dense array")
        return value

    def real(self, value: Any, name: str) -> Array:
        array = self.adopt(value, name)
        if array.dtype not in self._floats:
            if array.is_complex():
                raise InputError(f"{name} is complex ({array.dtype}); only real values can be solved for")
            array = array.to(self.xp.float64)
        if array.is_neg():
            array = array.resolve_neg()
        if array.is_contiguous() or keeps_cells_apart(array.shape, array.stride()):
            return array
        return array.contiguous()

    def indices(self, value: Any, name: str) -> Array:
        array = self.adopt(value, name)
        if array.is_floating_point() or array.is_complex():
            raise InputError(f"{name} must be integers, not {array.dtype}")
        return (array if array.dtype == self.xp.int32 else array.long()).contiguous()

    def gpu_of(self, array: Array) -> int | None:
        return int(array.get_device()) if array.is_cuda else None

    def stream_of(self, array: Array) -> int:
        gpu = array.get_device()
        return int(self._current_stream(gpu)) if gpu >= 0 else 0

    def is_capturing(self) -> bool:
        return bool(self.xp.cuda.is_current_stream_capturing())

    def export(self, array: Array) -> Any:
        try:
            return self._to_dlpack(array)
        except RuntimeError as error:
            raise InputError(
                f"a tensor has no memory of its own, as under torch.func or vmap: {error}"
            ) from None

    def is_tracked(self, array: Array) -> bool:
        # A forward-mode tangent counts too, so that it is refused and not dropped.
        return (
            bool(array.requires_grad and self.xp.is_grad_enabled()) or self._unpack_dual(array)[1] is not None
        )

    def may_be_trained(self, array: Array) -> bool:
        return bool(
            array.requires_grad and (array.is_leaf or array._base is not None or not self.xp.is_grad_enabled())
        )

    def may_overlap(self, first: Array, second: Array) -> bool:
        return bool(first.untyped_storage().data_ptr() == second.untyped_storage().data_ptr())

    def to_host(self, array: Array) -> Array:
        return array.numpy(force=True)

    def empty_like(self, array: Array) -> Array:
        return self.xp.empty_like(array, memory_format=self.xp.contiguous_format)

    def empty_vector(self, size: int, like: Array) -> Array:
        return self.xp.empty(size, dtype=self.xp.float64, device=like.device)

    def moved(self, value: Array, like: Array) -> Array:
        if library_of(value) is self:
            return value.to(like.device)
        # PyTorch takes neither read-only arrays nor strides that run backwards.
        return self.xp.from_numpy(np.array(to_host(value), order="C")).to(like.device)

    def converted(self, value: Array, like: Array) -> Array:
        return self.moved(value, like).to(like.dtype)

    def assign(self, target: Array, value: Array) -> None:
        target.detach().copy_(self.moved(value, target).detach())

    def is_writable(self, array: Array) -> bool:
        return not array.requires_grad

    def sum_by(self, index: Array, values: Array, size: int) -> Array:
        return values.new_zeros(size).index_add(0, index, values)
