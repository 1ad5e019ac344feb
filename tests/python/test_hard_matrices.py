"""Matrices from the generators and collections of others, solved with default options."""

import importlib
import os
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp
from scipy.sparse.linalg import spsolve
from support import SolverAppTest

DATA = Path(os.environ.get("GRAPHSOLVE_TEST_DATA", ""))
if not all((DATA / name).exists() for name in ("systems.py", "problems.py", "hard-matrices")):
    print("GRAPHSOLVE_TEST_DATA names no folder with systems.py, problems.py and hard-matrices")
    sys.exit(77)
sys.path.insert(0, str(DATA))
problems, systems = importlib.import_module("problems"), importlib.import_module("systems")


def with_random_solution(a):
    x = np.random.default_rng(1).random(a.shape[0]) - 0.5
    return a, a @ x, x


def with_random_rhs(a):
    return a, np.random.default_rng(1).random(a.shape[0]) - 0.5, None


def in_order(system, order):
    a, b, x = system
    return sp.csr_array(a)[order][:, order], b[order], None if x is None else x[order]


def scaled(system, rows, columns):
    a, b, x = system
    return sp.diags(rows) @ a @ sp.diags(columns), rows * b, None if x is None else x / columns


class HardMatrices(SolverAppTest):
    def check(self, system, most, preconditioner=None, error=1e-5, **solver):
        """Returns the report. Without a known x, SciPy checks the residual alone."""
        a, b, expected = system
        sp.save_npz(self.folder / "a.npz", sp.csr_array(a), compressed=False)
        np.save(self.folder / "b.npy", b)
        problem = {"matrix": "a.npz", "rhs": "b.npy"}
        report = self.solve({"problem": problem, "solver": solver, "output": {"solution": "x.npy"}})
        x = np.load(self.folder / "x.npy")
        spent = report["iterations"] + sum(failed["iterations"] for failed in report.get("fallbacks", []))
        self.assertLessEqual(spent, most, report.get("choice"))
        if report["status"] == "converged":
            self.assertLess(np.linalg.norm(b - a @ x), 1.01e-8 * np.linalg.norm(b))
        if expected is not None:
            self.assertLess(abs(x - expected).max(), error * abs(expected).max())
        if preconditioner is not None:
            self.assertEqual(report["preconditioner"], preconditioner)
        return report

    def test_every_collected_matrix(self):
        for path in [*DATA.glob("matrices/*.mtx"), *DATA.glob("hard-matrices/*.mtx")]:
            if not path.stem.endswith("_b"):
                with self.subTest(path.name):
                    system = with_random_solution(sp.csr_array(scipy.io.mmread(path)))
                    self.check(system, 60, error=1e-3)

    def test_helmholtz(self):
        self.check(systems.helmholtz(), 100)

    def test_beams(self):
        for side in (8, 14):
            report = self.check(with_random_rhs(problems.beam(side)), 25, "amg")
            self.assertIn("rigid-body modes", report["choice"])
        tetrahedra = sp.csr_array(scipy.io.mmread(DATA / "hard-matrices/beam_tet.mtx"))
        self.check(with_random_rhs(tetrahedra), 30, "amg", method="cg")
        for ratio in (0.49, 0.499):
            self.check(with_random_rhs(problems.beam(8, ratio)), 100, "amg")

    def test_beam_in_other_forms(self):
        system = with_random_rhs(problems.beam(8))
        rows = np.arange(len(system[1])).reshape(-1, 3)
        for order in (rows.T, np.random.default_rng(2).permutation(rows)):
            self.check(in_order(system, order.ravel()), 25, "amg")
        pruned = system[0].multiply(abs(system[0]) > 1e-12)
        self.check(with_random_rhs(-1e9 * pruned), 25, "amg")

    def test_coordinates_from_a_file(self):
        points = problems.hexahedra((24, 8, 8))[1]
        np.savetxt(self.folder / "nodes.txt", points[points[:, 0] > 0])
        config = {"preconditioner": {"type": "amg", "coordinates": "nodes.txt"}}
        a, b, _ = with_random_rhs(problems.beam(8))
        sp.save_npz(self.folder / "a.npz", a)
        np.save(self.folder / "b.npy", b)
        problem = {"matrix": "a.npz", "rhs": "b.npy"}
        self.assertLessEqual(self.solve({"problem": problem, "solver": config})["iterations"], 22)
        np.savetxt(self.folder / "nodes.txt", points)
        refusal = self.solverapp("--config", self.write_config({"problem": problem, "solver": config}))
        self.assertIn("2025 nodes in 3 dimensions, but there are 5832 unknowns", refusal.stderr)

    def test_symmetric_scaling(self):
        for a in (problems.poisson(32).matrix(), problems.swarm(32).matrix(), problems.tetrahedra(24)):
            for scales in (10 ** np.random.default_rng(2).uniform(-2, 2, a.shape[0]), a.diagonal() ** -0.5):
                self.check(with_random_rhs(sp.diags(scales) @ a @ sp.diags(scales)), 30, "amg")

    def test_discontinuous_galerkin(self):
        for side in (20, 32):
            self.check(systems.interior_penalty_dg(side), 60, "amg")

    def test_rotated_anisotropy(self):
        for degrees in (0, 5, 10, 17, 22.5, 30, 45, 60, 90, 135):
            with self.subTest(degrees):
                self.check(with_random_rhs(problems.rotated(256, degrees)), 30, "amg")

    def test_convection(self):
        self.check(with_random_rhs(problems.vortex(40)), 12, "amg")
        for peclet, most in ((10, 40), (100, 400)):
            for rotating in (False, True):
                self.check(systems.central_convection(100, peclet, rotating), most, "amg")

    def test_saddle_points(self):
        for system in (systems.stokes_cavity(48), systems.stokes_cavity(96), systems.mixed_darcy(96)):
            self.check(system, 50, "schur", error=1e-4)

    def test_saddle_points_in_other_forms(self):
        for a, b, x in (systems.stokes_cavity(48), systems.mixed_darcy(48)):
            is_pressure = a.diagonal() == 0
            order = np.random.default_rng(2).permutation(len(b))
            self.check(in_order((a, b, x), order), 50, "schur", error=1e-4)
            for unit in (1e-5, 1e7):
                units = np.where(is_pressure, unit, 1)
                self.check(scaled((a, b, x), units, units), 100, "schur", error=1e-4)
            for tiny in (-1e-14, 1e-14):
                self.check((a + sp.diags(tiny * is_pressure), b, x), 50, "schur", error=1e-4)
            flipped = np.where(is_pressure, -1.0, 1.0)
            self.check(
                scaled((a - sp.diags(1e-14 * is_pressure), b, x), flipped, abs(flipped)), 50, "schur", 1e-4
            )

    def test_constraints_in_tiny_units_still_count(self):
        a = systems.mixed_darcy(48)[0]
        is_pressure = a.diagonal() == 0
        b = np.random.default_rng(4).random(len(is_pressure)) * ~is_pressure
        system = a, b, spsolve(a.tocsc(), b)
        for unit in (1e-3, 1e-6, 1e-9):
            units = np.where(is_pressure, unit, 1)
            for columns in (units, np.ones_like(units)):
                self.check(scaled(system, units, columns), 60, "schur")
                error = (np.load(self.folder / "x.npy") - system[2])[~is_pressure]
                self.assertLess(abs(error).max(), 1e-4 * abs(system[2][~is_pressure]).max())

    def test_two_coupled_fields_are_no_flow(self):
        a = problems.poisson(16).matrix()
        report = self.check(with_random_solution(sp.bmat([[a, -a / 4], [a / 4, a]])), 60, "amg")
        self.assertNotIn("flow", report["choice"])

    def test_fixed_rows_whose_columns_stay(self):
        a = 1e9 * problems.beam(8)
        is_free = np.arange(a.shape[0]) >= 3 * 81
        self.check(with_random_rhs(sp.diags(1.0 * is_free) @ a + sp.diags(1.0 * ~is_free)), 30, "amg")

    def test_a_singular_matrix_is_not_taken_for_a_slow_one(self):
        a = systems.rooms(96, 1)[0]
        scales = sp.diags(a.diagonal() ** -0.5)
        report = self.check((*with_random_solution(scales @ a @ scales)[:2], None), 25, "amg")
        self.assertNotIn("sweeps", report["choice"])

    def test_a_floating_body_gains_no_large_motion(self):
        boxes, points = problems.hexahedra((20, 9, 9))
        products = problems.gradient_products(3)
        blocks = products + products.transpose(1, 0, 2, 3) + np.einsum("ab,ccij->abij", np.eye(3), products)
        elements = (3 * boxes[:, :, None] + np.arange(3)).reshape(len(boxes), 24)
        a = problems.assemble(
            elements, blocks.transpose(2, 0, 3, 1).reshape(24, 24), np.full(points.size, True)
        )
        self.check(with_random_solution(a), 25, "amg", error=3)

    def test_dense_rows_and_columns(self):
        a = problems.poisson(24).matrix()
        border = sp.csr_array(np.random.default_rng(3).random((3, a.shape[0])))
        self.check(with_random_solution(sp.bmat([[a, border.T], [border, None]])), 40, "schur", error=1e-3)
        for below in (1e-4 * border, None):
            bordered = sp.bmat([[a, 1e-4 * border.T], [below, sp.identity(3)]])
            self.check(with_random_solution(bordered), 25, "amg", error=1e-3)
