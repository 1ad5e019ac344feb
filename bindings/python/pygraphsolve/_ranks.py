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


def together(comm: Any, work: Callable[[], Value], summary: Callable[[Value], str] = lambda _: "") -> Value:
    """If `work` raises on any rank, or its results' summaries differ, all raise. It may pass no message."""
    if comm is None:
        return work()
    failure = None
    try:
        value = work()
    except Exception as error:
        failure = error
    reports = comm.allgather((None, summary(value)) if failure is None else (str(failure), ""))
    for rank, (message, _) in enumerate(reports):
        if message is not None:
            raise InputError(f"rank {rank}: {message}") from failure
    for rank, (_, found) in enumerate(reports):
        if found != reports[0][1]:
            raise InputError(f"the ranks disagree: rank {rank} has {found} where rank 0 has {reports[0][1]}")
    return value
