"""Exceptions and warnings."""

import difflib
import inspect
import warnings
from collections.abc import Collection, Iterable


class InputError(ValueError):
    """The input is wrong. The message says where, and what is allowed."""

    __module__ = "pygraphsolve"


class MachineError(RuntimeError):
    """The input is fine, but the machine failed: no GPU, a CUDA error, or a file that cannot be written."""

    __module__ = "pygraphsolve"


class OutOfMemory(MachineError, MemoryError):
    """The message gives the bytes that were needed, and those that were free."""

    __module__ = "pygraphsolve"


class SolverWarning(RuntimeWarning):
    """A solve did not converge, or its answer is doubtful."""

    __module__ = "pygraphsolve"


def warn(messages: Iterable[str]) -> None:
    """Points at the caller's own line, however deep in the package this is called."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, SolverWarning, stacklevel=level)


def require_known(names: Iterable[object], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(str(name), known, n=1)
            advice = f"did you mean '{close[0]}'?" if close else f"expected one of: {', '.join(known)}"
            raise InputError(f"unknown {kind} {name!r}; {advice}")
