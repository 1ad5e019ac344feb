"""Writes the files that tests/petsc/solve_files.c reads, and runs it."""

import re
import subprocess
import tempfile
from collections import namedtuple
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from support import PROGRAMS, ROOT

PLUGIN = ["-dll_append", PROGRAMS / "libgraphsolve_petsc.so", "-pc_type", "graphsolve"]
CUDA_TYPES = ["-mat_type", "aijcusparse", "-use_gpu_aware_mpi", "0"]
MATRIX_CLASS, VECTOR_CLASS = 1211216, 1211214

Step = namedtuple("Step", "reason iterations milliseconds")


def write_matrix(path, a):
    a = sp.csr_matrix(a)
    a.sort_indices()
    integers = np.concatenate([[MATRIX_CLASS, *a.shape, a.nnz], np.diff(a.indptr), a.indices])
    path.write_bytes(integers.astype(">i4").tobytes() + a.data.astype(">f8").tobytes())


def write_vector(path, values):
    path.write_bytes(np.array([VECTOR_CLASS, len(values)], ">i4").tobytes() + values.astype(">f8").tobytes())


def read_vector(path):
    return np.fromfile(path, ">f8", offset=8).astype(float)


def run(folder, ranks, *options):
    command = [ROOT / "tests" / "run_ranks", ranks, PROGRAMS / "petsc_solve_files", *options]
    return subprocess.run(
        list(map(str, command)), cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def has_cuda():
    with tempfile.TemporaryDirectory() as folder:
        write_matrix(Path(folder) / "A0.bin", sp.eye(2))
        return run(folder, 1, *CUDA_TYPES).returncode == 0


def steps_in(output):
    lines = re.findall(r"^step (\w+) (\d+) (\S+)$", output, re.MULTILINE)
    return [Step(reason, int(iterations), float(time)) for reason, iterations, time in lines]


def diffusion(side, dimensions=2, seed=0, wall=1.0):
    """Between the cells of a cube, with conductances that vary tenfold."""
    difference = sp.diags([-1.0, 1], [0, 1], (side - 1, side))
    ends = sp.diags(np.isin(np.arange(side), (0, side - 1)) * float(wall))

    def along(axis, operator):
        return sp.kron(sp.kron(sp.eye(side**axis), operator), sp.eye(side ** (dimensions - 1 - axis)), "csr")

    gradient = sp.vstack([along(axis, difference) for axis in range(dimensions)])
    conductances = sp.diags(10 ** np.random.default_rng(seed).random(gradient.shape[0]))
    return sp.csr_matrix(gradient.T @ conductances @ gradient + along(0, ends))
