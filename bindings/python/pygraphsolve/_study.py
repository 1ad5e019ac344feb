"""Whole configurations, as solverapp runs them."""

import json
import os
from collections.abc import Mapping
from typing import Any

from . import _core
from ._errors import InputError, warn
from ._ranks import require_communicator, together
from ._settings import to_yaml


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    overrides: Mapping[str, Any] | None = None,
    *,
    comm: Any = None,
) -> dict[str, Any]:
    """Solves a configuration, writes its outputs, and returns its JSON report.

    Its warnings and missed expectations become `SolverWarning`s. Ctrl-C writes the outputs so far first.

    Parameters
    ----------
    config
        The path of a YAML file, or the same content as a dict.
    overrides
        Values by dotted key, such as ``{"solver.rtol": 1e-10}``. None removes a key.
    comm
        An mpi4py communicator, whose ranks then share the problem.
    """

    def load() -> _core.Study:
        if isinstance(config, Mapping):
            study = _core.Study.parse(to_yaml(dict(config)))
        elif isinstance(config, str | os.PathLike):
            study = _core.Study.load(os.fsencode(config))
        else:
            raise InputError(f"config must be a path or a dict, not {type(config).__name__}")
        for key, value in (overrides or {}).items():
            study.set(f"{key}={'' if value is None else to_yaml(value)}")
        return study

    require_communicator(comm)
    text, missed = together(comm, load).run(comm)
    report: dict[str, Any] = json.loads(text)
    warn([*report.get("warnings", []), *(f"missed expectation: {line}" for line in missed)])
    return report


def devices() -> list[str]:
    """A line for each GPU, or why there is none, and one for the CPU."""
    return _core.devices().splitlines()
