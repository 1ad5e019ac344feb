"""Switches the plug-in on in a plain PETSc program, and lets SciPy judge the answers."""

import os
import re
import unittest
from unittest import mock

import numpy as np
import petsc_files
import scipy.sparse as sp
from petsc_files import PLUGIN, diffusion, read_vector, write_matrix, write_vector
from scipy.sparse.linalg import spsolve
from support import SolverAppTest

PREONLY = ["-ksp_type", "preonly"]
CYCLE = ["-pc_graphsolve_apply", "cycle"]
TRUE_RESIDUAL = ["-ksp_rtol", "1e-8", "-ksp_norm_type", "unpreconditioned"]
FAILED = "DIVERGED_PC_FAILED"
A = diffusion(75)


def random(size, seed=1):
    return np.random.default_rng(seed).random(size) - 0.5


def truss(length, height, is_held):
    """Returns its stiffness, its nodes and its orthonormal rigid-body modes."""
    nodes = np.argwhere(np.ones((length, height))).astype(float)
    number = np.arange(len(nodes)).reshape(length, height)
    pairs = [
        (number[1:], number[:-1]),
        (number[:, 1:], number[:, :-1]),
        (number[1:, 1:], number[:-1, :-1]),
        (number[1:, :-1], number[:-1, 1:]),
    ]
    first, second = (np.concatenate([pair[end].ravel() for pair in pairs]) for end in (0, 1))
    along = nodes[first] - nodes[second]
    unknowns = np.column_stack([2 * first, 2 * first + 1, 2 * second, 2 * second + 1])
    stretch = sp.csr_matrix(
        (np.hstack([along, -along]).ravel(), unknowns.ravel(), 4 * np.arange(len(first) + 1))
    )
    ground = sp.diags(np.repeat(nodes[:, 0] == 0, 2) * float(is_held))
    modes = [np.tile(shift, len(nodes)) for shift in np.eye(2)] + [(nodes[:, ::-1] * [-1, 1]).ravel()]
    return stretch.T @ stretch + ground, nodes, np.linalg.qr(np.column_stack(modes))[0].T


class OneRank(SolverAppTest):
    count = 1
    types = ()

    def launch(self, matrices, *options, b=None, config=None):
        """None in place of a matrix keeps the one before."""
        self.systems = []
        for step, given in enumerate(matrices):
            a = self.systems[-1][0] if given is None else given
            self.systems.append((a, random(a.shape[0], step) if b is None else b[step]))
            write_vector(self.folder / f"b{step}.bin", self.systems[-1][1])
            if given is not None:
                write_matrix(self.folder / f"A{step}.bin", a)
        if config is not None:
            options += ("-pc_graphsolve_config", self.write_config(config))
        outcome = petsc_files.run(self.folder, self.count, *PLUGIN, *self.types, "-ksp_view", *options)
        self.output, self.steps = outcome.stdout, petsc_files.steps_in(outcome.stdout)
        if os.environ.get("GRAPHSOLVE_REQUIRE_GPU"):
            self.assertNotIn("device: CPU", self.output)
        return outcome.returncode

    def x(self, step=0):
        return read_vector(self.folder / f"x{step}.bin")

    def residual(self, step=0):
        a, b = self.systems[step]
        return np.linalg.norm(b - a @ self.x(step)) / np.linalg.norm(b)

    def check(self, matrices, *options, failing=(), rtol=1e-8, **given):
        self.assertEqual(self.launch(matrices, *options, **given), 0, self.output)
        self.assertEqual(len(self.steps), len(matrices), self.output)
        for n, step in enumerate(self.steps):
            if n in failing:
                self.assertEqual(step.reason, FAILED, self.output)
            else:
                self.assertRegex(step.reason, "^CONVERGED", self.output)
                self.assertLess(self.residual(n), 1.01 * rtol, self.output)

    def our_iterations(self):
        return int(re.findall(r"last solve: \w+, iterations=(\d+)", self.output)[-1])

    def assert_counts(self, builds, refreshes):
        self.assertEqual(re.findall(r"builds=.*", self.output)[-1], f"builds={builds}, refreshes={refreshes}")

    def attach(self, stem, vectors):
        for number, vector in enumerate(vectors):
            write_vector(self.folder / f"{stem}{number}.bin", vector)

    def test_one_application_is_a_whole_solve(self):
        self.check([A], *PREONLY)
        expected = spsolve(A, self.systems[0][1])
        np.testing.assert_allclose(self.x(), expected, atol=1e-6 * abs(expected).max())

    def test_the_view_shows_the_choice_and_the_levels(self):
        self.check([A], *PREONLY)
        self.assertIn("choice: cg with amg, because the matrix is symmetric", self.output)
        self.assertIn(f"level 0: rows={A.shape[0]}, nonzeros={A.nnz}\n", self.output)
        self.assertIn("level 2: ", self.output)

    def test_methods_outside_need_one_step(self):
        for method in ("gmres", "fgmres", "cg"):
            self.check([A], "-ksp_type", method)
            self.assertEqual(self.steps[0].iterations, 1)

    def test_a_flexible_method_takes_inexact_solves(self):
        self.check([A], "-ksp_type", "fgmres", *TRUE_RESIDUAL, "-pc_graphsolve_rtol", "0.01")
        self.assertIn(self.steps[0].iterations, (3, 4))
        self.check([A], "-ksp_type", "fgmres", *TRUE_RESIDUAL, config={"solver": {"max_iterations": 2}})

    def test_a_cycle_works_under_petscs_method(self):
        self.check([A, diffusion(75, seed=1)], "-ksp_type", "cg", *TRUE_RESIDUAL, *CYCLE, "-in_place")
        self.assertTrue(all(5 < step.iterations < 30 for step in self.steps), self.steps)
        self.assertNotIn("last solve", self.output)

    def test_a_matrix_without_symmetry(self):
        flow = sp.diags([30.0, -30], [0, -75], A.shape)
        self.check([A + flow], *PREONLY)

    def test_fewer_rows_than_ranks(self):
        self.check([sp.csr_matrix([[2.0, -1], [-1, 3]])], *PREONLY)

    def test_other_types_are_converted(self):
        a = sp.kron(diffusion(12), [[2, 1], [1, 2]])
        for kind in ("baij", "sbaij", "dense"):
            self.check([a, 3 * a], *PREONLY, "-mat_type", kind, "-matload_block_size", "2", "-in_place")
            self.assert_counts(1, 1)

    def test_new_values_are_a_refresh(self):
        for way in (["-in_place"], []):
            self.check([A, diffusion(75, seed=1), None, diffusion(75, seed=2)], *PREONLY, *way)
            self.assert_counts(1, 2)

    def test_a_new_pattern_is_a_rebuild(self):
        # Only the last rank's pattern changes, and it has as many entries as before.
        def linked(distance):
            link = sp.csr_matrix(([1.0, -1], [A.shape[0] - 1, A.shape[0] - distance], [0, 2]), (1, A.shape[0]))
            return A + link.T @ link

        self.check([linked(10), linked(20), 2 * linked(20)], *PREONLY)
        self.assert_counts(2, 1)

    def test_a_reused_preconditioner_outlives_its_matrix(self):
        reuse = ["-ksp_type", "fgmres", *TRUE_RESIDUAL, "-ksp_reuse_preconditioner"]
        self.check([A, A + sp.diags([0.01], [10], A.shape), 2 * A], *reuse)
        self.check([A, 3 * A, 2 * A], *reuse, *CYCLE, "-in_place")

    def test_a_new_size_after_a_reset(self):
        self.check([A, diffusion(80)], "-ksp_type", "cg", *TRUE_RESIDUAL, *CYCLE, "-resize")

    def test_a_constant_null_space(self):
        a = diffusion(75, wall=0)
        # With six digits the rows no longer sum to zero, so only the attached space tells.
        rounded = sp.csr_matrix(([float(f"{value:.6g}") for value in a.data], a.indices, a.indptr))
        b = random(a.shape[0]) + 1
        self.assertEqual(self.launch([rounded], *PREONLY, "-constant_null_space", b=[b]), 0)
        self.assertEqual(self.steps[0].reason, "CONVERGED_ITS", self.output)
        self.assertIn("constants in its null space", self.output)
        self.assertLess(np.linalg.norm(a @ self.x() - (b - b.mean())), 1e-3 * np.linalg.norm(b))
        self.assertLess(abs(self.x().mean()), 1e-10)

    def test_a_system_with_no_solution_fails_unless_it_has_a_null_space(self):
        b = random(A.shape[0])
        self.check([diffusion(75, wall=0), None], *PREONLY, b=[b + 1, b - b.mean()], failing=[0])
        self.assertIn("outside its range", self.output)

    def test_a_body_that_floats(self):
        a, _, modes = truss(90, 30, is_held=False)
        self.attach("null", modes)
        self.check([a], *PREONLY, "-matload_block_size", "2", b=[a @ random(a.shape[0])])
        self.assertLess(abs(modes @ self.x()).max(), 1e-8)
        self.assertLess(self.our_iterations(), 30)

    def test_near_null_vectors_and_coordinates_reach_amg(self):
        a, nodes, modes = truss(300, 10, is_held=True)
        options = [*PREONLY, "-matload_block_size", "2", "-pc_graphsolve_rtol", "1e-6"]

        def iterations():
            self.check([a], *options, rtol=1e-6)
            return self.our_iterations()

        self.attach("coordinates", [nodes.ravel()])
        with_coordinates = iterations()
        self.attach("near_null", modes[:2])
        without_rotation = iterations()
        self.attach("near_null", modes)
        self.assertLess(2 * max(with_coordinates, iterations()), without_rotation)

    def test_the_configuration_is_read(self):
        config = {"solver": {"method": "gmres", "preconditioner": "ilu0", "restart": 200, "rtol": 1e-11}}
        self.check([A], *PREONLY, "-matload_block_size", "3", config=config, rtol=1e-11)
        self.assertIn("choice: gmres(200) with ilu0", self.output)

    def test_an_unfinished_solve_is_a_failed_reason(self):
        for method in ("preonly", "gmres", "cg"):
            self.check([A], "-ksp_type", method, config={"solver": {"max_iterations": 2}}, failing=[0])
            self.assertIn("last solve: max_iterations", self.output)

    def test_bad_values_fail_and_good_ones_work_again(self):
        bad = A.copy()
        bad.data[-1] = np.nan
        for options in (PREONLY, ["-ksp_type", "cg", *TRUE_RESIDUAL, *CYCLE]):
            self.check([bad, A, bad, None, 2 * A], *options, "-in_place", failing=[0, 2, 3])
            self.assertRegex(self.output, "note: .*must be finite")

    def test_a_bad_b_does_not_spoil_the_next_solve(self):
        b = random(A.shape[0])
        for method in ("preonly", "cg", "gmres"):
            self.assertEqual(self.launch([A, None], "-ksp_type", method, b=[b * np.inf, b]), 0)
            self.assertEqual([step.reason[:4] for step in self.steps], ["DIVE", "CONV"])
            self.assertLess(self.residual(1), 1e-7)

    def test_a_failure_is_an_error_on_request(self):
        config = {"solver": {"max_iterations": 2}}
        self.assertNotEqual(self.launch([A], *PREONLY, "-ksp_error_if_not_converged", config=config), 0)
        self.assertRegex(self.output, "PETSC ERROR: .*max_iterations")

    def test_bad_options_are_errors_that_name_the_cause(self):
        self.write_config({"solver": {"rtoll": 1}}, "typo.yaml")
        for options, cause in [
            (["-pc_graphsolve_config", "absent.yaml"], "absent.yaml"),
            (["-pc_graphsolve_config", "typo.yaml"], "rtoll"),
            (["-pc_graphsolve_config"], "name of a file"),
            (["-pc_graphsolve_apply", "twice"], "twice"),
        ]:
            self.assertNotEqual(self.launch([A], *options), 0)
            self.assertRegex(self.output, f"PETSC ERROR: .*{cause}")
            self.assertNotIn("terminate", self.output)

    def test_it_solves_the_blocks_of_another_preconditioner(self):
        blocks = ["-pc_type", "bjacobi", "-pc_bjacobi_blocks", "3", "-sub_pc_type", "graphsolve"]
        self.check([A], "-ksp_type", "fgmres", "-ksp_gmres_restart", "100", *TRUE_RESIDUAL, *blocks)
        self.assertIn("type: graphsolve", self.output)


class ThreeRanks(OneRank):
    count = 3


class OneRankWithCudaTypes(OneRank):
    types = petsc_files.CUDA_TYPES

    @classmethod
    def setUpClass(cls):
        if not petsc_files.has_cuda():
            raise unittest.SkipTest("PETSc was built without CUDA, or there is no GPU")

    def test_nothing_is_copied_to_the_host(self):
        for options in (PREONLY, ["-ksp_type", "cg", *TRUE_RESIDUAL, *CYCLE]):
            self.check([A, diffusion(75, seed=1)], *options, "-in_place", "-log_view")
            self.assertIn("with the matrix in place and the vectors in place", self.output)
            # PETSc's log ends with the count and size of its copies to the GPU, those from it, and a share.
            *_, uploads, _, downloads, _, _ = re.search(r"(?m)^PCApply .*", self.output)[0].split()
            self.assertLessEqual(int(uploads), 2)
            self.assertEqual(int(downloads), 0)

    def test_a_solver_on_the_cpu_gets_copies(self):
        with mock.patch.dict(os.environ, GRAPHSOLVE_REQUIRE_GPU=""):
            self.check([A, 2 * A], *PREONLY, "-in_place", config={"execution": {"device": "cpu"}})
        self.assertIn("device: CPU", self.output)

    def test_a_matrix_that_is_bound_to_the_cpu_is_copied(self):
        self.check([A, 2 * A], *PREONLY, "-in_place", "-bind_to_cpu")
        self.assertIn("with the matrix copied and the vectors copied", self.output)

    def test_petsc_may_work_in_a_stream_of_its_own(self):
        if self.count > 1:
            self.skipTest("in such a stream PETSc's own CG fails on several ranks, with any preconditioner")
        own_stream = ["-root_device_context_stream_type", "nonblocking"]
        self.check([A, 2 * A], "-ksp_type", "cg", *TRUE_RESIDUAL, *CYCLE, "-in_place", *own_stream)


class ThreeRanksWithCudaTypes(OneRankWithCudaTypes):
    count = 3
