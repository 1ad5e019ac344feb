"""The ways to solve: for one right-hand side or several, and with or without a gradient."""

from ._arrays import Array, Library, is_same_memory, library_of, reshaped
from ._csr_system import CsrSystem
from ._engine import Engine
from ._errors import InputError
from ._functions import OperatorSystem
from ._result import Result, WorstOutcome, result_of
from ._system import System


def solve_checked(
    engine: Engine,
    system: System,
    library: Library,
    b: Array,
    x0: Array | None,
    out: Array | None,
    axis: int | None,
) -> Result:
    """The vectors have been checked. Several right-hand sides lie along `axis`, which is None for one."""
    if axis is None:
        return _solve_one(engine, system, library, b, x0, out)
    if _can_share_passes(engine, system, library, b, x0):
        return _solve_together(engine, system, library, b, x0, out)
    return _solve_each(engine, system, library, b, x0, out, axis)


def _solve_one(
    engine: Engine, system: System, library: Library, given: Array, x0: Array | None, out: Array | None
) -> Result:
    b = reshaped(given, system.shape)
    guess = None if x0 is None else reshaped(x0, system.shape)
    if (
        library.is_tracked(b)
        or system.tracker()
        or (guess is not None and library_of(guess).is_abstract(guess))
    ):
        result = _solve_tracked(engine, system, library, b, guess, out)
        result.x = reshaped(result.x, given.shape)
        return result
    if out is None:
        x = library.empty_like(b) if guess is None else library.copy_of(guess, b)
    else:
        x = reshaped(out, system.shape)
        if guess is not None and not is_same_memory(guess, x):
            b = library.copy_of(b, b) if library.may_overlap(b, x) else b
            library.assign(x, guess)
    outcome = engine.solve(system, library, b, x, guess is None)
    if outcome is not None and outcome.remarks:
        engine.report(outcome)
    return result_of(engine, reshaped(x, given.shape) if out is None else out, outcome)


def _solve_tracked(
    engine: Engine, system: System, library: Library, b: Array, guess: Array | None, out: Array | None
) -> Result:
    if out is not None:
        raise InputError("out cannot take a solution that has a gradient")
    if engine.comm is not None or isinstance(system, OperatorSystem):
        raise InputError("gradients and jax.jit need a grid or a stored matrix, on one rank")
    with engine.lock:
        engine.load_unless_traced(system)
    if library.is_mutable:
        from ._torch_gradients import solve
    else:
        from ._jax_gradients import solve
    return solve(engine, system.preserved(library), b, guess)


def _can_share_passes(engine: Engine, system: System, library: Library, b: Array, x0: Array | None) -> bool:
    settings = engine.settings
    return (
        isinstance(system, CsrSystem)
        and library.is_mutable
        and engine.comm is None
        and settings.operator is None
        and settings.observer is None
        and not (library.is_tracked(b) or system.tracker())
        and (x0 is None or not library_of(x0).is_abstract(x0))
        and not (library.stream_of(b) != 0 and library.is_capturing())
    )


def _solve_together(
    engine: Engine, system: System, library: Library, b: Array, x0: Array | None, out: Array | None
) -> Result:
    """The columns of b share each pass over the matrix."""
    rows = library.copy_of(b.T, b.T)
    x = library.empty_like(rows)
    if x0 is not None:
        library.assign(x, x0.reshape(len(b), -1).T)
    outcomes = engine.solve_rows(system, library, rows, x, x0 is None)
    for outcome in outcomes:
        if outcome.remarks:
            engine.report(outcome)
    if out is None:
        out = library.empty_like(b)
    library.assign(out, x.T)
    results = [Result(out[:, n], outcome) for n, outcome in enumerate(outcomes)]
    return Result(out, WorstOutcome(results), results)


def _solve_each(
    engine: Engine, system: System, library: Library, b: Array, x0: Array | None, out: Array | None, axis: int
) -> Result:
    def one_of(array: Array | None, n: int) -> Array | None:
        if array is None or array.shape != b.shape:
            return array
        return array[n] if axis == 0 else array[:, n]

    results = [
        _solve_one(engine, system, library, one_of(b, n), one_of(x0, n), one_of(out, n))
        for n in range(b.shape[axis])
    ]
    x = library.xp.stack([result.x for result in results], axis) if out is None else out
    for n, result in enumerate(results):
        result.x = one_of(x, n)
    return Result(x, WorstOutcome(results), results)
