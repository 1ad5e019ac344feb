"""The solves that derivatives need, in terms of no particular library."""

from collections.abc import Callable

import numpy as np

from . import _core
from ._arrays import NUMPY, Array, Library, to_host
from ._csr_system import CsrSystem, Pattern, TransposedSystem
from ._engine import Engine
from ._errors import InputError
from ._system import System


def apply_transposed(
    solve: Callable[[System, Array], Array], system: System, library: Library, g: Array
) -> Array:
    """Applies the transpose of the map from b to x."""
    weights = system.weights()
    if weights is None:
        return solve(system.transposed(), g)
    weights = library.converted(weights, g)
    return weights * solve(system.transposed(), g / weights)


def solve_any(
    engine: Engine, system: System, library: Library, b: Array, x: Array, from_zero: bool
) -> _core.Outcome | None:
    """Does what Engine.solve does, but warns, and takes the systems of derivatives too."""
    with engine.lock:
        if isinstance(system, TransposedSystem):
            outcome = _solve_transposed(engine, system, library, b, x)
        else:
            outcome = _engine_for(engine, system).solve(system, library, b, x, from_zero)
    if outcome is not None:
        if outcome.status == "not_finite":
            # Training loops look for NaN to learn of an overflow, and the best x would hide it.
            library.assign(x, np.full(system.shape, np.nan))
        engine.report(outcome, is_for_derivative=system.is_for_derivative)
    return outcome


def _helper(engine: Engine, role: str) -> Engine:
    return engine.helper(role, engine.settings.for_derivatives())


def _engine_for(engine: Engine, system: System) -> Engine:
    """A second solver spares the first from being set up twice in every step."""
    if not system.is_for_derivative or (engine.settings.suit_derivatives() and not system.has_lost_values):
        return engine
    return _helper(engine, "linear")


def _solve_transposed(
    engine: Engine, system: TransposedSystem, library: Library, b: Array, x: Array
) -> _core.Outcome | None:
    original = system.transposed()
    forward = _engine_for(engine, original)
    if to_host(system.fields["is_symmetric"])[0]:
        return forward.solve(original, library, b, x, True)
    if not forward.has_solved(original):
        forward.solve(original, NUMPY, np.zeros(system.size), np.empty(system.size), True)
    regions = forward.native.sealed_regions()
    if regions == 0:
        return _helper(engine, "transposed").solve(system.in_rows(), library, b, x, True)
    solution, outcome = _solve_transposed_singular(_helper(engine, "pinned"), original, regions, to_host(b))
    library.assign(x, solution)
    return outcome


def _solve_transposed_singular(
    engine: Engine, a: CsrSystem, count: int, g: Array
) -> tuple[Array, _core.Outcome | None]:
    """A solve gives each sealed region zero mean, and ignores a constant in its b. Transposed, that takes the
    mean out of g, and picks the solution that sums to zero. The transpose's own null vectors are not constant,
    so they are found by holding one row of each region."""
    try:
        import scipy.sparse
        from scipy.sparse.csgraph import connected_components
    except ImportError:
        raise InputError("the gradient for a singular matrix that is not symmetric needs SciPy") from None

    entries = (a.pattern.row_of_entry, a.pattern.column_of_entry)
    matrix = scipy.sparse.csr_array(
        (to_host(a.fields["values"]).astype(float), entries), shape=(a.size, a.size)
    )
    magnitudes = abs(matrix) @ np.ones(a.size)
    misses = abs(matrix @ np.ones(a.size)) / np.where(magnitudes > 0, magnitudes, 1)
    # An empty row is a region by itself, and holds any row that has an entry in its column.
    links = matrix @ scipy.sparse.diags_array((magnitudes > 0).astype(float))
    links.eliminate_zeros()
    parts, part_of = connected_components(links, directed=False)
    worst_miss = np.zeros(parts)
    np.maximum.at(worst_miss, part_of, np.maximum(misses, abs(matrix - links) @ np.ones(a.size) > 0))
    is_sealed = np.isin(np.arange(parts), np.argsort(worst_miss, kind="stable")[:count])
    in_region = is_sealed[part_of]
    held = np.zeros(a.size)
    held[np.unique(part_of, return_index=True)[1][is_sealed]] = 1

    def region_sums(vector: Array) -> Array:
        return np.where(in_region, np.bincount(part_of, vector)[part_of], 0)

    free = scipy.sparse.diags_array(1 - held)
    scale = np.where(magnitudes > 0, magnitudes, magnitudes.mean())
    pinned = scipy.sparse.csr_array(free @ matrix.T @ free + scipy.sparse.diags_array(held * scale))
    system = CsrSystem(Pattern(pinned.indptr, pinned.indices), pinned.data, "none")
    balanced = g - region_sums(g) / np.bincount(part_of)[part_of]
    solutions, outcomes = np.empty((2, a.size)), []
    for b, x in zip((free @ balanced, -(free @ (matrix.T @ held))), solutions, strict=True):
        outcomes.append(engine.solve(system, NUMPY, b, x, True))
    solution, null_vector = solutions[0], solutions[1] + held
    solution -= null_vector * region_sums(solution) / np.where(in_region, region_sums(null_vector), 1)
    return solution, next((outcome for outcome in outcomes if outcome and not outcome.converged), outcomes[0])
