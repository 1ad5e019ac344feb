"""A solve as a primitive of JAX.

Compiled, it is a call through XLA's foreign function interface, which lends its own buffers and its stream.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import numpy as np
from jax.experimental.buffer_callback import buffer_callback
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from . import _core
from ._arrays import Array, Library, library_of
from ._derivatives import apply_transposed, solve_any
from ._engine import Engine
from ._errors import InputError
from ._jax_arrays import XLA, XlaBuffer
from ._result import Result
from ._system import System

# The codes of converged and rounding_limit come first.
_LAST_SUCCESS = 1
_FIGURES = 4


@dataclass(frozen=True, eq=False)
class _Task:
    """The operands are b, the guess if there is one, and then the fields in `names`."""

    engine: Engine
    rest_of_system: System
    names: tuple[str, ...]
    has_guess: bool

    @staticmethod
    def with_operands(
        engine: Engine, system: System, b: Array, guess: Array | None
    ) -> tuple["_Task", list[Array]]:
        traced = {name: array for name, array in system.arrays.items() if library_of(array).is_abstract(array)}
        task = _Task(engine, system.with_fields(dict.fromkeys(traced)), tuple(traced), guess is not None)
        return task, [b, *([] if guess is None else [guess]), *traced.values()]

    def system(self, operands: Any) -> System:
        if not self.names:
            return self.rest_of_system
        return self.rest_of_system.with_fields(
            dict(zip(self.names, operands[1 + self.has_guess :], strict=True))
        )

    def run(self, library: Library, operands: Any, x: Array, figures: Array) -> None:
        if self.has_guess:
            library.assign(x, operands[1])
        outcome = solve_any(self.engine, self.system(operands), library, operands[0], x, not self.has_guess)
        assert outcome is not None
        library.assign(
            figures,
            np.array([outcome.code, outcome.iterations, outcome.relative_residual, outcome.projected_out]),
        )


def _result_shapes(b: Any, *_: Any, task: _Task) -> list[Any]:
    return [jax.core.ShapedArray(b.shape, b.dtype), jax.core.ShapedArray((_FIGURES,), b.dtype)]


def _run_at_once(*given: Array, task: _Task) -> list[Array]:
    operands = [jax.numpy.asarray(operand) for operand in given]
    library = library_of(operands[0])
    x, figures = library.empty_like(operands[0]), jax.numpy.empty_like(operands[0], shape=_FIGURES)
    jax.block_until_ready([figures, operands])
    task.run(library, operands, x, figures)
    return [x, figures]


def _run_compiled(*operands: Array, task: _Task) -> Any:
    def call(context: Any, outputs: Any, *inputs: Any) -> None:
        stream = 0 if XLA.gpu_of(XlaBuffer(inputs[0], 0)) is None else context.stream
        x, figures, *lent = (XlaBuffer(buffer, stream) for buffer in (*outputs, *inputs))
        with task.engine.lock:
            try:
                task.run(XLA, lent, x, figures)
            finally:
                task.engine.forget_borrowed()

    return buffer_callback(call, _result_shapes(*operands, task=task))(*operands)


def _run_each(operands: Any, axes: Any, *, task: _Task) -> tuple[Any, tuple[int, int]]:
    batched = {n: jax.numpy.moveaxis(operands[n], axis, 0) for n, axis in enumerate(axes) if axis is not None}

    def run_one(one: dict[int, Array]) -> Any:
        return _solve_p.bind(*(one.get(n, operand) for n, operand in enumerate(operands)), task=task)

    return jax.lax.map(run_one, batched), (0, 0)


_solve_p = Primitive("graphsolve")
_solve_p.multiple_results = True
_solve_p.def_abstract_eval(_result_shapes)
_solve_p.def_impl(_run_at_once)
mlir.register_lowering(_solve_p, mlir.lower_fun(_run_compiled, multiple_results=True))
batching.primitive_batchers[_solve_p] = _run_each


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _solve(task: _Task, *operands: Array) -> Any:
    return tuple(_solve_p.bind(*operands, task=task))


@_solve.defjvp  # type: ignore[untyped-decorator]
def _solve_with_tangent(task: _Task, operands: Any, tangents: Any) -> Any:
    x, figures = _solve(task, *operands)
    library, zero = library_of(x), jax.numpy.zeros_like(x)

    def residual_and_given(*varied: Array) -> tuple[Array, Array]:
        system = task.system(varied)
        given = system.given_values(library, x)
        return system.residual(library, varied[0], x), zero if given is None else given

    def solve_plainly(system: System, b: Array) -> Array:
        inner_task, inner_operands = _Task.with_operands(task.engine, system, b, None)
        return _solve_p.bind(*inner_operands, task=inner_task)[0]

    residual_change, given_change = jax.jvp(residual_and_given, operands, tangents)[1]
    linear = task.system(operands).linear_part()
    change = jax.lax.custom_linear_solve(
        lambda vector: -linear.residual(library, zero, vector),
        residual_change,
        solve=lambda _, b: solve_plainly(linear, b),
        transpose_solve=lambda _, g: apply_transposed(solve_plainly, linear, library, g),
    )
    return (x, figures), (change + given_change, jax.numpy.zeros_like(figures))


class _TracedOutcome:
    """Its figures are JAX's arrays."""

    def __init__(self, figures: Array) -> None:
        self.code, iterations, self.relative_residual, self.projected_out = jax.lax.stop_gradient(figures)
        self.iterations = iterations.astype(int)
        self.converged = self.code <= _LAST_SUCCESS

    @property
    def status(self) -> str:
        if isinstance(self.code, jax.core.Tracer):
            raise InputError("JAX cannot trace a status, which is text; use result.converged")
        return _core.status_name(int(self.code))

    @property
    def history(self) -> bytes:
        raise InputError("a solve that JAX traces has no history")


def solve(engine: Engine, system: System, b: Array, guess: Array | None) -> Result:
    if guess is not None:
        guess = jax.lax.stop_gradient(library_of(b).converted(guess, b))
    task, operands = _Task.with_operands(engine, system, b, guess)
    x, figures = _solve(task, *operands)
    return Result(x, _TracedOutcome(figures))
