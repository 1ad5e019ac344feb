#!/usr/bin/python3
"""Draws solverbench's times on rough grids beside those of the other solvers in docs/performance.md."""

import argparse
import json
import re
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "performance.md"
PEERS_HEADING = "### Other solvers on rough grids"
PEERS_CARD = "NVIDIA H100"
BAR_HEIGHT = 0.4


@dataclass(frozen=True, order=True)
class Timing:
    milliseconds: float
    solver: str


def fastest_peers() -> dict[str, Timing]:
    """The figures stand only in the manual, so the chart cannot disagree with it."""
    section = MANUAL.read_text(encoding="utf-8").split(PEERS_HEADING)[1].split("\n#")[0]
    lines = re.findall(r"^\| .*", section, re.MULTILINE)
    (_, *solvers), *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return {
        case: min(
            Timing(float(cell.split("/")[1]), solver)
            for solver, cell in zip(solvers, cells, strict=True)
            if "/" in cell
        )
        for case, *cells in rows
    }


def draw(ours: dict[str, float], device: str) -> Figure:
    peers = fastest_peers()
    # A run of small sizes alone has no rivals, and is drawn by itself.
    cases = [case for case in ours if case in peers] or list(ours)
    figure = Figure(figsize=(8, 1.4 + 0.5 * len(cases)), layout="constrained")
    axes = figure.subplots()
    places = range(len(cases))
    times = [ours[case] for case in cases]
    bars = axes.barh([n - BAR_HEIGHT / 2 for n in places], times, BAR_HEIGHT, label=f"GraphSolve ({device})")
    axes.bar_label(bars, fmt="%.3g", padding=3)
    if rivals := [peers[case] for case in cases if case in peers]:
        bars = axes.barh(
            [n + BAR_HEIGHT / 2 for n in places],
            [rival.milliseconds for rival in rivals],
            BAR_HEIGHT,
            color="0.7",
            label=f"The fastest other multigrid ({PEERS_CARD}, measured separately)",
        )
        axes.bar_label(bars, [f"{rival.milliseconds:.3g}, {rival.solver}" for rival in rivals], padding=3)
    axes.set_yticks(places, [f"{case}³" for case in cases])
    axes.invert_yaxis()
    axes.margins(x=0.2)
    axes.set_xlabel("ms for a solve to a true relative residual of 1e-8")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="what `solverbench --json --table rough` printed")
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf file to write")
    arguments = parser.parse_args()
    try:
        report = json.loads(arguments.report.read_bytes())
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {arguments.report} as JSON: {error}")
    match report:
        case {"device_name": device, "tables": {"rough": {"rows": [_, *_] as rows}}}:
            draw({row["case"]: row["solve_ms"] for row in rows}, device).savefig(arguments.picture, dpi=150)
        case _:
            parser.error(f"{arguments.report} has no rows of `solverbench --json --table rough`")


if __name__ == "__main__":
    main()
