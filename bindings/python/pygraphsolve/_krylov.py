"""cg, bicgstab and gmres, with the arguments and results of scipy.sparse.linalg."""

import math
import operator
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ._arrays import NUMPY, Array, library_of, real, reshaped
from ._errors import InputError, require_known
from ._functions import as_function
from ._grid import Grid
from ._matrices import size_of
from ._result import Result
from ._settings import Settings
from ._solver import Solver

Callback = Callable[[Any], object]

_BREAKDOWN = -10
_LARGEST_RESTART = 1000
_MOST_ITERATIONS = 10**9
# The right x, rounded to float32, can leave a residual above the tolerance. Up to this one, that is a success.
_LARGEST_FROM_ROUNDING = 1e-2
_FAILURES = ("stagnated", "breakdown", "indefinite", "diverged")
_TOLD_BY_INFO = (*_FAILURES, "max_iterations")


def cg(
    A: Any,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
) -> tuple[Array, int]:
    """Solves Ax = b by conjugate gradients, for a symmetric definite A.

    Parameters
    ----------
    A
        Anything that `Solver` takes. To solve with one matrix many times, use that class.
    b
        Of shape ``(n,)`` or ``(n, 1)``.
    x0
        The initial guess, or ``"Mb"`` for M·b. By default it is zero.
    rtol, atol
        The solve has converged if ``norm(b - A @ x) <= max(rtol * norm(b), atol)``.
    maxiter
        By default 10·n.
    M
        An approximate inverse of A. By default one is chosen, such as algebraic multigrid.
    callback
        It is called with x after each iteration.

    Returns
    -------
    x
        Of shape ``(n,)``, with the library, device and type of b.
    info
        0 after convergence, and otherwise the number of iterations.
    """
    return _solve("cg", A, b, x0, rtol, atol, maxiter, M, callback)


def bicgstab(
    A: Any,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
) -> tuple[Array, int]:
    """Solves Ax = b by BiCGSTAB, for any A. All is as for `cg`, but info is negative after a breakdown."""
    return _solve("bicgstab", A, b, x0, rtol, atol, maxiter, M, callback)


def gmres(
    A: Any,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    callback_type: str | None = None,
) -> tuple[Array, int]:
    """Solves Ax = b by restarted GMRES, for any A. The other arguments and the results are those of `cg`.

    Parameters
    ----------
    restart
        Iterations in a cycle. By default 20, and at most 1000 are used.
    maxiter
        The most cycles, or with a ``"legacy"`` callback the most iterations.
    callback_type
        With ``"x"`` the callback gets x after each cycle. With ``"pr_norm"``, or ``"legacy"`` which is the
        default, it gets the relative residual of each iteration, once the solve has ended.
    """
    require_known([callback_type or "legacy"], ["x", "pr_norm", "legacy"], "callback_type")
    cycle = min(20 if restart is None else _count(restart, "restart"), _LARGEST_RESTART, size_of(A))
    counts_iterations = callback is not None and callback_type in (None, "legacy")
    on_x, on_residual = (callback, None) if callback_type == "x" else (None, callback)
    return _solve(
        "gmres", A, b, x0, rtol, atol, maxiter, M, on_x, on_residual, cycle, 1 if counts_iterations else cycle
    )


def _count(value: Any, name: str) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        count = 0
    if count < 1:
        raise InputError(f"{name} must be a whole number from 1 up, but is {value!r}")
    return count


class _Iterates:
    """The solver shows x before each iteration, and SciPy after it."""

    def __init__(self, callback: Callback, b: Array) -> None:
        self._callback, self._like = callback, b
        self._has_begun = False

    def __call__(self, x: Array) -> None:
        if self._has_begun:
            self._callback(library_of(x).converted(x, self._like))
        self._has_begun = True


def _solve(
    method: str,
    a: Any,
    b: Array,
    x0: Array | None,
    rtol: float,
    atol: float,
    maxiter: int | None,
    m: Any,
    on_x: Callback | None,
    on_residual: Callback | None = None,
    restart: int | None = None,
    iterations_per_count: int = 1,
) -> tuple[Array, int]:
    b, size = real(b, "b"), size_of(a)
    library = library_of(b)
    if b.shape not in ((size,), (size, 1), a.shape if isinstance(a, Grid) else None):
        raise InputError(f"b has shape {tuple(b.shape)}, but A needs ({size},) or ({size}, 1)")
    if b.shape == (size, 1):
        b = reshaped(b, (size,))
    for callback in (on_x, on_residual):
        if callback is not None and (not callable(callback) or library.is_abstract(b)):
            raise InputError("callback must be a function, and cannot be traced by JAX")
    if isinstance(x0, str):
        require_known([x0], ["Mb"], "x0")
        x0 = b if m is None else as_function(m, "M", size)(b).reshape(b.shape)
    limit = 10 * size if maxiter is None else _count(maxiter, "maxiter")
    gpu = None if library.is_abstract(b) else library.gpu_of(b)
    keywords = {
        "rtol": _finite(rtol),
        "atol": _finite(atol),
        "restart": restart,
        "max_iterations": min(limit * iterations_per_count, _MOST_ITERATIONS),
        "device": None if gpu is None else f"gpu:{gpu}",
    }

    def attempt(method: str, preconditioner: Any) -> Result:
        iterates = None if on_x is None else _Iterates(on_x, b)
        settings = Settings.of({**keywords, "method": method, "preconditioner": preconditioner})
        solver = Solver.__new__(Solver)
        solver._start(a, "auto", None, replace(settings, observer=iterates, silent_statuses=_TOLD_BY_INFO))
        result = solver.solve(b, x0)
        if iterates is not None:
            iterates(result.x)
        if on_residual is not None:
            for residual in result.history[1:]:
                on_residual(residual)
        return result

    # The caller's script may work with no preconditioner, or with a CG that goes on where A is indefinite.
    choices = [(method, m)] if m is not None else [(method, None), (method, "none"), ("auto", None)]
    failures = _FAILURES if maxiter is not None else _TOLD_BY_INFO
    result = attempt(*choices[0])
    for choice in choices[1:]:
        if library_of(result.x).is_abstract(result.x) or result.status not in failures:
            break
        other = attempt(*choice)
        result = other if other.converged or other.relative_residual < result.relative_residual else result
    return result.x, _info(result, b, method, rtol, atol, limit, iterations_per_count)


def _finite(tolerance: Any) -> Any:
    return sys.float_info.max if isinstance(tolerance, float) and tolerance == math.inf else tolerance


def _info(
    result: Result, b: Array, method: str, rtol: float, atol: float, limit: int, iterations_per_count: int
) -> Any:
    outcome = result._outcome
    library = library_of(outcome.iterations)
    xp = library.xp
    # SciPy's 0 promises a small b − Ax for b as it was given, and not only for the part that has a solution.
    is_small = outcome.projected_out <= rtol
    if atol and (library is not NUMPY or not is_small):
        is_small = is_small | (
            outcome.projected_out * xp.linalg.norm(library.moved(b, outcome.iterations)) <= atol
        )
    is_small = is_small & ((outcome.code == 0) | (outcome.relative_residual <= _LARGEST_FROM_ROUNDING))
    counted = xp.clip(-(-outcome.iterations // iterations_per_count), 1, min(limit, _MOST_ITERATIONS))
    info = xp.where(outcome.converged & is_small, 0, counted)
    if library.is_abstract(info):
        return info
    if result.status == "max_iterations":
        return limit
    return _BREAKDOWN if method == "bicgstab" and result.status == "breakdown" else int(info)
