"""A solve as an operation of PyTorch's autograd. Its backward pass is made of such operations, so it nests."""

from typing import Any

import torch

from ._arrays import Array, library_of
from ._derivatives import apply_transposed, solve_any
from ._engine import Engine
from ._result import Result, result_of
from ._system import System


class _Solve(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        ctx: Any, engine: Engine, system: System, guess: Array, outcomes: list[Any], b: Array, *arrays: Array
    ) -> Array:
        library = library_of(b)
        x = library.empty_like(b) if guess is None else library.copy_of(guess, b)
        if b.data_ptr() == 0:
            # A gradient that is known to be zero has no memory.
            b = torch.zeros(b.shape, dtype=b.dtype, device=b.device)
        outcomes.append(solve_any(engine, system, library, library.real(b, "b"), x, guess is None))
        ctx.engine, ctx.system = engine, system
        ctx.save_for_backward(x, b, *arrays)
        return x

    @staticmethod
    def backward(ctx: Any, g: Array) -> tuple[Array, ...]:
        x, *inputs = ctx.saved_tensors
        library, names = library_of(x), list(_tensors_of(ctx.system))
        system = ctx.system.with_fields(dict(zip(names, inputs[1:], strict=True)))
        adjoint = apply_transposed(lambda a, b: solve(ctx.engine, a, b, None).x, system, library, g)
        needs = ctx.needs_input_grad[4:]
        if not any(needs[1:]):
            return (None,) * 4 + (adjoint,) + (None,) * len(names)
        nests = torch.is_grad_enabled()
        with torch.enable_grad():
            # The residual is differentiated with x held, and x does not depend on these aliases.
            aliases = [array.view_as(array) for array in inputs[1:]]
            system = system.with_fields(dict(zip(names, aliases, strict=True)))
            total = (system.residual(library, inputs[0], x) * adjoint).sum()
            if (given := system.given_values(library, x)) is not None:
                total = total + (given * g).sum()
            wanted = [alias for alias, is_needed in zip(aliases, needs[1:], strict=True) if is_needed]
            found = iter(torch.autograd.grad(total, wanted, create_graph=nests, allow_unused=True))
        return (None,) * 4 + (adjoint, *(next(found) if is_needed else None for is_needed in needs[1:]))


def _tensors_of(system: System) -> dict[str, Array]:
    return {name: array for name, array in system.arrays.items() if isinstance(array, torch.Tensor)}


def solve(engine: Engine, system: System, b: Array, guess: Array | None) -> Result:
    outcomes: list[Any] = []
    guess = guess.detach() if isinstance(guess, torch.Tensor) else guess
    x = _Solve.apply(engine, system, guess, outcomes, b, *_tensors_of(system).values())
    return result_of(engine, x, outcomes[0])
