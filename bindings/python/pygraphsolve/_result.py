"""What a solve returns."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, library_of
from ._chart import convergence_chart
from ._errors import InputError

if TYPE_CHECKING:
    from . import _core
    from ._engine import Engine


class Result:
    """A solution, and how the solve went. In a notebook it draws its convergence.

    With several right-hand sides the figures are those of the worst, and `columns` has a result for each.
    After a capture they are those of the solver's last solve, and reading one waits for the current stream.

    Attributes
    ----------
    x
        The solution, with the library, device, type and shape of b. After a failure it is the best one found.
    columns
        A result for each of several right-hand sides. For a single one it is empty.
    """

    __slots__ = ("_outcome", "columns", "x")

    def __init__(self, x: Array, outcome: Any, columns: Sequence["Result"] = ()) -> None:
        self.x, self._outcome, self.columns = x, outcome, columns

    @property
    def status(self) -> str:
        """``"converged"``, or why the solve stopped otherwise, such as ``"max_iterations"``."""
        return str(self._outcome.status)

    @property
    def converged(self) -> bool:
        """Whether x is as good as asked for, or as its precision allows."""
        return self._outcome.converged  # type: ignore[no-any-return]

    @property
    def iterations(self) -> int:
        """How many were taken."""
        return self._outcome.iterations  # type: ignore[no-any-return]

    @property
    def relative_residual(self) -> float:
        """‖b − Ax‖ / ‖b‖, computed afresh from x."""
        return self._outcome.relative_residual  # type: ignore[no-any-return]

    @property
    def history(self) -> NDArray[np.float64]:
        """The relative residual at the start, and after each iteration."""
        return np.frombuffer(self._outcome.history).copy()

    def __reduce__(self) -> tuple[Any, ...]:
        names = ("status", "converged", "iterations", "relative_residual", "history")
        figures = SimpleNamespace(**{name: getattr(self._outcome, name) for name in names})
        return Result, (self.x, figures, self.columns)

    def _summary(self) -> str:
        return (
            f"{self.status} after {self.iterations} iterations, relative residual {self.relative_residual:.2e}"
        )

    def __repr__(self) -> str:
        try:
            return f"<Result: {self._summary()}>"
        except InputError:
            return "<Result of a solve that has yet to run>"

    def _repr_svg_(self) -> str:
        return convergence_chart([result.history for result in self.columns or [self]], self._summary())


class _CapturedOutcome:
    """It asks the solver anew each time, since the graph may have been launched again."""

    def __init__(self, engine: "Engine", x: Array) -> None:
        self._engine, self._x = engine, x

    def __getattr__(self, name: str) -> Any:
        with self._engine.lock:
            outcome = self._engine.native.wait(library_of(self._x).stream_of(self._x))
        self._engine.report(outcome)
        return getattr(outcome, name)


class WorstOutcome:
    def __init__(self, results: Sequence[Result]) -> None:
        self._results = results

    def _largest(self, name: str) -> Any:
        values = [getattr(result, name) for result in self._results]
        xp = library_of(values[0]).xp
        return np.max(values).item() if xp is np else xp.stack(values).max()

    @property
    def converged(self) -> Any:
        all_converged: Any = True
        for result in self._results:
            all_converged &= result.converged
        return all_converged

    @property
    def status(self) -> str:
        return min(
            self._results, key=lambda result: (bool(result.converged), result.status == "converged")
        ).status

    @property
    def iterations(self) -> Any:
        return self._largest("iterations")

    @property
    def relative_residual(self) -> Any:
        return self._largest("relative_residual")

    @property
    def history(self) -> bytes:
        return max((result.history for result in self._results), key=len).tobytes()


def result_of(engine: "Engine", x: Array, outcome: "_core.Outcome | None") -> Result:
    return Result(x, _CapturedOutcome(engine, x) if outcome is None else outcome)
