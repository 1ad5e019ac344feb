"""Checks of the vectors that a solve is given."""

from typing import Any

import numpy as np

from ._arrays import NUMPY, Array, Library, Shape, library_of
from ._errors import InputError


def axis_of_several(found: Shape, shape: Shape, size: int) -> int | None:
    """The axis along which a b of that shape holds several right-hand sides. None if it is just one."""
    if found in ((size,), (size, 1)):
        return None
    if len(found) == 2 and found[0] == size and found[1] > 0:
        return 1
    if len(shape) > 1 and found[1:] == shape and found[0] > 0:
        return 0
    allowed = (
        f"{shape}, ({size},), ({size}, k) or k fields along a first axis"
        if len(shape) > 1
        else f"{shape} or ({size}, k)"
    )
    raise InputError(f"b has shape {found}, but the solver needs {allowed}")


def require_output(library: Library, out: Any, b: Array) -> None:
    is_array = library_of(out) is library and (library is not NUMPY or type(out) is np.ndarray)
    if (
        not is_array
        or out.shape != b.shape
        or library.real(out, "out") is not out
        or not library.is_writable(out)
    ):
        raise InputError(
            f"out must be a writable array of floats, of b's library and its shape {tuple(b.shape)}"
        )
    if library.gpu_of(out) != library.gpu_of(b):
        raise InputError("out must be on the device of b")


def count_right_hand_sides(operands: tuple[Library, Array, Array | None, int | None]) -> str:
    _, b, _, axis = operands
    return f"{1 if axis is None else b.shape[axis]} right-hand sides"
