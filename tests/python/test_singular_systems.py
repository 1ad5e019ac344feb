"""Solves singular and badly scaled systems from a generator that has its own direct answers."""

import importlib
import os
import sys
from pathlib import Path

import numpy as np
import scipy.sparse
from support import SolverAppTest

DATA = Path(os.environ.get("GRAPHSOLVE_TEST_DATA", ""))
if not (DATA / "systems.py").exists():
    print("GRAPHSOLVE_TEST_DATA names no folder with systems.py")
    sys.exit(77)


class SingularSystems(SolverAppTest):
    def setUp(self):
        super().setUp()
        sys.path.insert(0, str(DATA))
        self.systems = importlib.import_module("systems")

    def outcome(self, system, code=0, **problem):
        """The report, its warnings as one text, and the largest relative error."""
        a, b, x = system
        scipy.sparse.save_npz(self.folder / "a.npz", a)
        np.save(self.folder / "b.npy", b)
        config = {"problem": {"matrix": "a.npz", "rhs": "b.npy", **problem}, "output": {"solution": "x.npy"}}
        report = self.solve(config, code=code)
        error = abs(np.load(self.folder / "x.npy") - x).max() / abs(x).max()
        return report, "\n".join(report["warnings"]), error

    def test_rooms(self):
        report, warnings, error = self.outcome(self.systems.rooms(48, 2, 1e-6))
        self.assertLessEqual(report["iterations"], 12)
        self.assertEqual(report["sealed_regions"], 4)
        self.assertIn("b was projected", warnings)
        self.assertLess(error, 1e-7)

    def test_solid_cells(self):
        a, b, x = self.systems.solid_cells(64, outlet=True)
        empty = np.flatnonzero(np.diff(a.indptr) == 0)
        for source in (0, 1e-3):
            b[empty] = source
            report, warnings, error = self.outcome((a, b, x))
            self.assertEqual(report["preconditioner"], "amg")
            self.assertLessEqual(report["iterations"], 15)
            self.assertLess(error, 1e-7)
            self.assertEqual(f"row {empty[0] + 1}," in warnings, source != 0)

    def test_rows_per_unit_volume(self):
        for imbalance in (0, 1e-6):
            report, warnings, error = self.outcome(self.systems.stretched_neumann(96, imbalance))
            self.assertLessEqual(report["iterations"], 20)
            self.assertLess(error, 1e-7)
            self.assertEqual("left null vector" in warnings, imbalance != 0)

    def test_saved_digits(self):
        for digits in (12, 6, None):
            system = self.systems.rounded_neumann(digits=digits, imbalance=1e-4)
            self.assertIn("null_space: constant", self.outcome(system)[1])
            report, warnings, error = self.outcome(system, null_space="constant")
            self.assertLess(error, 1e-3)
            a, b = system[0], system[1] - system[1].mean()
            residual = np.linalg.norm(b - a @ np.load(self.folder / "x.npy")) / np.linalg.norm(b)
            self.assertEqual(residual > 1e-8, digits == 6)
            self.assertEqual(report["status"], "rounding_limit" if digits == 6 else "converged")
            self.assertEqual("miss it by" in warnings, digits == 6)

    def test_tiny_reaction(self):
        report, _, error = self.outcome(self.systems.tiny_reaction(), code=1)
        self.assertEqual(report["status"], "stagnated")
        self.assertLess(error, 0.01)

    def test_badly_scaled(self):
        matrix = DATA / "hard-matrices" / "fs_183_1.mtx"
        self.solve({"problem": {"matrix": str(matrix.resolve())}, "output": {"solution": "x.npy"}})
        self.assertLess(abs(np.load(self.folder / "x.npy") - 1).max(), 1e-3)
