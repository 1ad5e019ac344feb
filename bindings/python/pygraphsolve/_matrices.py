"""From any library's matrix to a System."""

import math
from typing import Any

import numpy as np

from ._arrays import Array, library_of, real, require_real, to_host
from ._csr_system import CsrSystem, Pattern
from ._errors import InputError
from ._functions import OperatorSystem
from ._grid import Grid
from ._system import System

# Offsets, columns and values, and whether those values are a copy that may be written.
_Rows = tuple[Array, Array, Array, bool]


def system_of(a: Any, null_space: str, is_part: bool) -> System:
    """With `is_part`, a matrix is one rank's rows, and so need not be square."""
    if isinstance(a, Grid):
        if null_space != "auto":
            raise InputError("null_space is for matrices; a grid's sealed regions are always found")
        if a._geometry.is_part and not is_part:
            raise InputError("a grid with a box is one rank's part, so the solver needs comm")
        return a._system
    if _is_csr_tuple(a):
        return CsrSystem(Pattern(a[2], a[1]), a[0], null_space)
    if type(a).__name__ == "MatrixLinearOperator":
        a = a.A
    size_of(a, is_part)
    if hasattr(a, "matvec"):
        if is_part:
            raise InputError("a LinearOperator does not work on several ranks")
        return OperatorSystem(a)
    offsets, columns, values, is_converted = _compressed_rows(a)
    is_in_rows = "csr" in f"{getattr(a, 'layout', '')} {type(a).__name__}".lower()
    return CsrSystem(Pattern(offsets, columns, is_in_rows), values, null_space, is_converted)


def size_of(a: Any, is_part: bool = False) -> int:
    """The number of rows. It refuses a shape that no system has."""
    if isinstance(a, Grid):
        return math.prod(a.shape)
    if _is_csr_tuple(a):
        return math.prod(a[2].shape) - 1
    shape = tuple((a if hasattr(a, "shape") else real(a, "A")).shape)
    if len(shape) != 2 or (not is_part and (shape[0] != shape[1] or shape[0] == 0)):
        raise InputError(f"A has shape {shape}; it must be square, and not empty")
    return int(shape[0])


def _is_csr_tuple(a: Any) -> bool:
    return isinstance(a, tuple) and len(a) == 3 and all(hasattr(part, "shape") for part in a)


def _compressed_rows(a: Any) -> _Rows:
    if hasattr(a, "tocsr"):
        return _from_scipy_or_cupy(a)
    if hasattr(a, "to_sparse_coo") and a.layout is not library_of(a).xp.strided:
        return _from_torch(a)
    if hasattr(a, "nse"):
        return _from_jax(a)
    return _from_dense(real(a, "A"))


def _from_scipy_or_cupy(a: Any) -> _Rows:
    require_real(a.dtype, "A")
    given, a = a, a.tocsr(copy=a.format != "csr")
    if not _has_sound_offsets(a):
        raise InputError("A is damaged: its indptr must rise from 0, and stay within its indices and data")
    if not a.has_canonical_format:
        # Its library may sort such a matrix in place at any time.
        a = a.copy()
    return a.indptr, a.indices[: a.nnz], a.data[: a.nnz], a is not given


def _has_sound_offsets(a: Any) -> bool:
    """SciPy follows them unchecked. On a GPU, reading them would wait."""
    offsets = a.indptr
    if not isinstance(offsets, np.ndarray):
        return True
    is_inside = offsets.size == a.shape[0] + 1 and offsets[-1] <= min(a.indices.size, a.data.size)
    return bool(is_inside and offsets[0] == 0 and (offsets[1:] >= offsets[:-1]).all())


def _from_torch(a: Any) -> _Rows:
    torch = library_of(a).xp
    if a.layout is torch.sparse_csr:
        return a.crow_indices(), a.col_indices(), a.values(), False
    is_converted = a.layout is not torch.sparse_coo or not a.is_coalesced()
    a = (a if a.layout is torch.sparse_coo else a.to_sparse_coo()).coalesce()
    rows, columns = a.indices()
    return (
        torch.searchsorted(rows.contiguous(), torch.arange(a.shape[0] + 1, device=a.device)),
        columns,
        a.values(),
        is_converted,
    )


def _from_jax(a: Any) -> _Rows:
    kind = type(a).__name__
    if kind in ("BCSR", "CSR"):
        count = int(to_host(a.indptr)[-1])
        return a.indptr, to_host(a.indices)[:count], a.data if count == a.nse else a.data[:count], False
    if kind != "BCOO" or a.indices.shape != (a.nse, 2):
        raise InputError(f"A is JAX's {kind}; give a BCSR, or a BCOO without batches or blocks")
    rows, columns = to_host(a.indices).T
    # Entries outside the matrix are padding.
    stored = np.flatnonzero((rows < a.shape[0]) & (columns < a.shape[1]))
    order = stored[np.argsort(rows[stored], kind="stable")]
    return _offsets_of(rows[order], a.shape[0]), columns[order], a.data[order], False


def _from_dense(a: Array) -> _Rows:
    library = library_of(a)
    # The gradient with respect to a zero is not zero.
    rows, columns = np.nonzero(np.ones(a.shape, bool) if library.is_tracked(a) else to_host(a))
    return (
        _offsets_of(rows, a.shape[0]),
        columns,
        a[library.moved(rows, a), library.moved(columns, a)],
        library.is_mutable,
    )


def _offsets_of(sorted_rows: Array, size: int) -> Array:
    return np.searchsorted(sorted_rows, np.arange(size + 1))
