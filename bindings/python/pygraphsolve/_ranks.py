"""Keeps the ranks of an mpi4py communicator in step where Python's own checks may fail on only some."""

from collections.abc import Callable
from typing import Any, TypeVar

from ._errors import InputError

Value = TypeVar("Value")


def require_communicator(comm: Any) -> None:
    if comm is None:
        return
    if not hasattr(comm, "Allgather") or not comm or comm.Is_inter():
        raise InputError(f"comm must be an intracommunicator of mpi4py, not {comm!r}")


def together(comm: Any, work: Callable[[], Value]) -> Value:
    """If `work` raises on any rank, all raise. It must pass no messages."""
    if comm is None:
        return work()
    failure = None
    try:
        value = work()
    except Exception as error:
        failure = error
    for rank, message in enumerate(comm.allgather(None if failure is None else str(failure))):
        if message is not None:
            raise InputError(f"rank {rank}: {message}") from failure
    return value
