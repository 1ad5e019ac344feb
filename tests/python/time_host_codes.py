"""Times the plug-ins beside the hosts' own multigrid, for docs/petsc.md and docs/openfoam.md. It is no test.

python3 time_host_codes.py petsc|openfoam RANKS
"""

import re
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import petsc_files
from openfoam_case import CAVITY, DAM_BREAK, PITZ_DAILY, Case


def time_petsc(folder, ranks):
    """Steps 1 to 3 have new values, and the later ones only a new b."""
    matrices = [petsc_files.diffusion(100, 3, seed) for seed in range(4)]
    b = np.random.default_rng(1).random(matrices[0].shape[0]) - 0.5
    for step in range(7):
        petsc_files.write_vector(folder / f"b{step}.bin", b)
    for step, a in enumerate(matrices):
        petsc_files.write_matrix(folder / f"A{step}.bin", a)
    cg = ["-ksp_type", "cg", "-ksp_rtol", "1e-8", "-ksp_norm_type", "unpreconditioned"]
    gamg = [*cg, "-pc_type", "gamg", "-pc_gamg_reuse_interpolation"]
    whole = [*petsc_files.PLUGIN, "-ksp_type", "preonly"]
    cycle = [*petsc_files.PLUGIN, *cg, "-pc_graphsolve_apply", "cycle"]
    runs = [("GAMG", 1, gamg), ("GAMG", ranks, gamg), ("graphsolve", 1, whole), ("its cycle", 1, cycle)]
    if petsc_files.has_cuda():
        runs += [
            (f"{name} with CUDA types", 1, [*options, *petsc_files.CUDA_TYPES])
            for name, count, options in runs
            if count == 1
        ]
    for name, count, options in runs:
        steps = petsc_files.steps_in(petsc_files.run(folder, count, "-in_place", *options).stdout)
        residual = np.linalg.norm(
            b - matrices[-1] @ petsc_files.read_vector(folder / "x6.bin")
        ) / np.linalg.norm(b)
        times = [step.milliseconds for step in steps]
        print(
            f"{name} on {count}: first {times[0]:.0f} ms, new values {statistics.median(times[1:4]):.1f}, "
            f"new b {statistics.median(times[4:]):.1f}; {steps[-1].iterations} iterations to {residual:.1e}"
        )


def cube(case):
    case.edit("system/blockMeshDict", r"\(20 20 1\)", "(100 100 100)")
    case.edit("system/blockMeshDict", r" 0\.1\)", " 1)")
    case.edit("system/blockMeshDict", r"type\s+empty", "type wall")
    case.edit("0/U", r"type\s+empty", "type noSlip")
    case.edit("0/p", r"type\s+empty", "type zeroGradient")
    return 0.001


def fine_dam_break(case):
    case.edit(
        "system/blockMeshDict",
        r"\((\d+) (\d+) 1\) simple",
        lambda m: f"({8 * int(m[1])} {8 * int(m[2])} 1) simple",
    )
    return 0.0002


def seconds_in_solver(case, field, time):
    """OpenFOAM's own profile counts from a solver's construction to its end."""
    profile = (case.folder / ("processor0" if case.ranks > 1 else "") / time / "uniform/profiling").read_text()
    pattern = rf'"lduMatrix::solver\.{field}";\s*calls\s+\d+;\s*totalTime\s+(\S+);'
    return sum(map(float, re.findall(pattern, profile)))


def time_openfoam(folder, ranks):
    """The first half of the steps is left out, and with it the set-up."""
    gamg = "solver GAMG; smoother GaussSeidel;"
    for tutorial, field, change, steps in [
        (PITZ_DAILY, "p", lambda case: 1, 50),
        (DAM_BREAK, "p_rgh", fine_dam_break, 5),
        (CAVITY, "p", cube, 2),
    ]:
        for name, count, solver in [
            ("GAMG", 1, gamg),
            ("GAMG", ranks, gamg),
            ("graphsolve", 1, "solver graphsolve;"),
        ]:
            case = Case(tutorial, folder / f"{Path(tutorial).name}-{name}-{count}", count)
            step = change(case)
            case.control(deltaT=step, endTime=2 * steps * step, writeInterval=steps, writeControl="timeStep")
            case.control(adjustTimeStep="no", writeFormat="binary", libs="(graphsolveFoam)")
            case.append(
                "system/controlDict", "profiling { active true; cpuInfo false; memInfo false; sysInfo false; }"
            )
            case.append(
                "system/fvSolution", f"solvers {{ {field} {{ {solver} }} {field}Final {{ {solver} }} }}"
            )
            case.run()
            half, whole = (seconds_in_solver(case, field, f"{n * steps * step:g}") for n in (1, 2))
            solves = case.solves(field)
            iterations = sum(solve.iterations for solve in solves[len(solves) // 2 :]) / steps
            print(f"{case.folder.name}: {1000 * (whole - half) / steps:.1f} ms, {iterations:.1f} iterations")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        {"petsc": time_petsc, "openfoam": time_openfoam}[sys.argv[1]](Path(work), int(sys.argv[2]))
