"""Copies, edits and runs OpenFOAM's cases, and reads their logs and fields."""

import os
import re
import shutil
import subprocess
from collections import namedtuple
from pathlib import Path

import numpy as np
from support import ROOT

CAVITY = "incompressible/icoFoam/cavity/cavity"
PITZ_DAILY = "incompressible/simpleFoam/pitzDaily"
DAM_BREAK = "multiphase/interFoam/laminar/damBreak/damBreak"
HEADER = "FoamFile { version 2.0; format ascii; class dictionary; object dictionary; }\n"
# MPICH stays on this machine.
ENVIRONMENT = {"MPIR_CVAR_CH4_NETMOD": "ucx", "UCX_TLS": "self,sm", "HYDRA_IFACE": "lo", **os.environ}

Solve = namedtuple("Solve", "solver field initial final iterations")


class Case:
    def __init__(self, tutorial, folder, ranks=1, **controls):
        self.folder, self.ranks, self.log = folder, ranks, ""
        tutorials = Path(os.environ.get("FOAM_TUTORIALS", Path(os.environ["WM_PROJECT_DIR"]) / "tutorials"))
        shutil.copytree(tutorials / tutorial, folder)
        if (folder / "0.orig").exists():
            shutil.copytree(folder / "0.orig", folder / "0")
        self.edit("system/controlDict", r"(?ms)^functions\s*\{.*^\}", "", required=False)
        self.control(writePrecision=15, writeFormat="ascii", writeCompression="off", **controls)
        (folder / "system/decomposeParDict").write_text(
            f"{HEADER}numberOfSubdomains {ranks}; method hierarchical; coeffs {{ n ({ranks} 1 1); }}\n"
        )

    def edit(self, file, pattern, replacement, required=True):
        text, count = re.subn(pattern, replacement, (self.folder / file).read_text())
        assert count > 0 or not required, f"{file} lacks {pattern}"
        (self.folder / file).write_text(text)

    def append(self, file, text):
        """OpenFOAM lets a later entry replace an earlier one, and merges dictionaries."""
        with (self.folder / file).open("a") as out:
            out.write(f"\n{text}\n")

    def control(self, **entries):
        self.append("system/controlDict", "".join(f"{key} {value};" for key, value in entries.items()))

    def use_plugin(self, replacing=r"\w+"):
        self.control(libs="(graphsolveFoam)")
        self.edit("system/fvSolution", rf"\bsolver\s+(?:{replacing});", "solver graphsolve;")

    def tighten(self, tolerance):
        self.edit("system/fvSolution", r"\btolerance\s+\S+;", f"tolerance {tolerance}; maxIter 5000;")
        self.edit("system/fvSolution", r"\brelTol\s+\S+;", "relTol 0;")

    def call(self, *command, may_fail=False):
        outcome = subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, capture_output=True, text=True)
        assert may_fail or outcome.returncode == 0, outcome.stdout[-2000:] + outcome.stderr[-3000:]
        return outcome

    def run(self, may_fail=False):
        """Returns the exit code of the case's application."""
        if not (self.folder / "constant/polyMesh").exists():
            self.call("blockMesh")
        if (self.folder / "system/setFieldsDict").exists():
            self.call("setFields")
        command = re.findall(r"application\s+(\w+);", (self.folder / "system/controlDict").read_text())[-1:]
        if self.ranks > 1:
            self.call("decomposePar")
            command = [ROOT / "tests" / "run_ranks", str(self.ranks), *command, "-parallel"]
        outcome = self.call(*command, may_fail=may_fail)
        self.log = outcome.stdout + outcome.stderr
        return outcome.returncode

    def solves(self, field=r"[\w.]+"):
        figures = r"Initial residual = (\S+), Final residual = (\S+), No Iterations (\d+)"
        line = rf"(\w+):  Solving for ({field}), {figures}"
        return [Solve(a, b, float(c), float(d), int(e)) for a, b, c, d, e in re.findall(line, self.log)]

    def field(self, name):
        """At the last time. Of a decomposed case, the ranks' cells follow one another."""
        parts = sorted(self.folder.glob("processor*")) or [self.folder]
        return np.concatenate([read_field(last_time(part) / name) for part in parts])


def last_time(folder):
    times = [path for path in folder.iterdir() if re.fullmatch(r"[\d.]+(e-\d+)?", path.name)]
    return max(times, key=lambda path: float(path.name))


def read_field(path):
    values = re.search(
        r"internalField\s+nonuniform List<\w+>\s*\d+\s*\((.*?)\)\s*;", path.read_text(), re.DOTALL
    )
    return np.array(re.sub("[()]", " ", values[1]).split(), dtype=float)
