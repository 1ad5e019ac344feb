"""Draws residual histories as SVG, which needs no plotting library."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_LEFT, _TOP, _WIDTH, _HEIGHT = 52, 30, 400, 190
_MOST_POINTS = 800
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")


def convergence_chart(histories: Sequence[NDArray[np.float64]], title: str) -> str:
    with np.errstate(divide="ignore", invalid="ignore"):
        curves = [np.log10(history) for history in histories]
    drawn = np.concatenate([[0, -1], *(curve[np.isfinite(curve)] for curve in curves)])
    lowest, highest = math.floor(float(drawn.min())), math.ceil(float(drawn.max()))
    last = max(1, *(len(curve) - 1 for curve in curves))

    def x_of(iteration: float) -> float:
        return round(_LEFT + _WIDTH * iteration / last, 1)

    def y_of(power: float) -> float:
        return round(_TOP + _HEIGHT * (highest - max(float(power), lowest)) / (highest - lowest), 1)

    bottom = _TOP + _HEIGHT
    parts = [f'<text x="{_LEFT}" y="16">{title}</text>']
    for power in range(highest, lowest - 1, -math.ceil((highest - lowest) / 8)):
        parts.append(f'<path d="M{_LEFT} {y_of(power)}h{_WIDTH}" stroke="#ddd"/>')
        parts.append(f'<text x="{_LEFT - 6}" y="{y_of(power) + 4}" text-anchor="end">1e{power}</text>')
    for iteration in range(0, last + 1, math.ceil(last / 8)):
        parts.append(f'<text x="{x_of(iteration)}" y="{bottom + 16}" text-anchor="middle">{iteration}</text>')
    parts.append(f'<text x="{x_of(last / 2)}" y="{bottom + 33}" text-anchor="middle">iteration</text>')
    for number, curve in enumerate(curves):
        shown = np.unique(np.linspace(0, len(curve) - 1, min(len(curve), _MOST_POINTS)).astype(int))
        points = " ".join(f"{x_of(n)},{y_of(float(curve[n]))}" for n in shown if curve[n] < math.inf)
        colour = _COLOURS[number % len(_COLOURS)]
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_LEFT + _WIDTH + 28}" height="{bottom + 42}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>'
        f"{''.join(parts)}</svg>"
    )
