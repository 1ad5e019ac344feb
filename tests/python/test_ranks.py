"""Runs solverapp under mpiexec, and compares it with one process."""

import json
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from support import ROOT, SOLVERAPP, SolverAppTest, peak


def plate(cells=(45, 38), **sections):
    problem = {
        "grid": {"cells": list(cells)},
        "diffusion": "1 + x*y",
        "source": "100*sin(20*t + 3*x)*y" if "time" in sections else "sin(3*x)*y",
        "boundary": {"all": {"neumann": 0}, "x_min": {"dirichlet": "y"}},
    }
    return {"problem": problem, "solver": {"rtol": 1e-12}, "output": {"solution": "u.npy"}, **sections}


def chain(rows):
    return scipy.sparse.diags([-1, 2.0, -1], [-1, 0, 1], shape=(rows, rows))


def descendants_of(process):
    tasks = Path(f"/proc/{process}/task").iterdir()
    return [int(child) for task in tasks for child in (task / "children").read_text().split()]


class Ranks(SolverAppTest):
    def solved_on(self, ranks, config):
        self.ranks = ranks
        report = self.solve(config)
        self.assertEqual(report["ranks"], ranks)
        return report, np.load(self.folder / "u.npy")

    def assert_refused(self, config, *words, code=2):
        self.ranks = 3
        outcome = self.solverapp("--config", self.write_config(config))
        self.assertEqual(outcome.returncode, code, outcome.stderr)
        (line,) = outcome.stderr.splitlines()
        for word in words:
            self.assertIn(word, line)


class SameAsOneProcess(Ranks):
    def test_one_rank_prints(self):
        self.ranks = 4
        outcome = self.solverapp("--config", ROOT / "configs" / "poisson.yaml")
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        self.assertEqual(outcome.stdout.count("converged"), 1)

    def test_fields_from_files_and_all_outputs(self):
        np.save(self.folder / "k.npy", np.random.default_rng(1).random((38, 45)) + 1)
        config = plate(output={"solution": ["u.npy", "u.vti", "u.png"], "html": "u.html"})
        config["problem"].update(diffusion={"file": "k.npy"}, exact="x")
        alone, expected = self.solved_on(1, config)
        sizes = {file.name: file.stat().st_size for file in self.folder.glob("u.*")}
        for name in sizes:
            (self.folder / name).unlink()
        shared, u = self.solved_on(5, config)
        assert_allclose(u, expected, atol=1e-9)
        self.assertEqual((shared["unknowns"], shared["cells"]), (alone["unknowns"], alone["cells"]))
        for norm in ("l2", "max"):
            assert_allclose(shared["error"][norm], alone["error"][norm], rtol=1e-8)
        for name, size in sizes.items():
            self.assertGreaterEqual((self.folder / name).stat().st_size, 0.9 * size)

    def test_reproducible_bits(self):
        for solid in (0, "hypot(x - 0.5, y - 0.5) < 0.2"):
            config = plate((70, 53), solver={"reproducible": True})
            config["problem"].update({"solid": solid} if solid else {})
            alone, expected = self.solved_on(1, config)
            for ranks in (2, 5):
                shared, u = self.solved_on(ranks, config)
                assert_array_equal(u, expected)
                self.assertEqual(shared["residual_history"], alone["residual_history"])

    def test_one_file_for_two_walls(self):
        np.save(self.folder / "wall.npy", np.linspace(0, 1, 9))
        config = plate((90, 9))
        config["problem"]["boundary"] = {"x": {"dirichlet": {"file": "wall.npy"}}}
        assert_allclose(self.solved_on(3, config)[1], self.solved_on(1, config)[1], atol=1e-9)

    def test_a_sweep(self):
        config = plate(parameters={"k": 1}, sweep={"parameters.k": [1, 5]})
        config["problem"]["diffusion"] = "k + x"
        reports = []
        for self.ranks in (1, 3):
            config["output"]["solution"] = f"u{self.ranks}.npy"
            reports.append(self.solve(config))
        self.assertEqual(*(len(report["solves"]) for report in reports))
        files = sorted(self.folder.glob("u1*"))
        self.assertGreater(len(files), 0)
        for file in files:
            assert_allclose(np.load(file.with_name("u3" + file.name[2:])), np.load(file), atol=1e-9)

    def test_a_matrix_with_two_right_hand_sides(self):
        a = scipy.sparse.kronsum(chain(90), chain(90))
        x = np.random.default_rng(2).random((8100, 2))
        scipy.io.mmwrite(self.folder / "A.mtx", a)
        np.save(self.folder / "b.npy", a @ x)
        config = {**plate(), "problem": {"matrix": "A.mtx", "rhs": "b.npy"}}
        report, u = self.solved_on(3, config)
        assert_allclose(u, x, atol=1e-7)
        self.assertEqual((report["unknowns"], report["nonzeros"]), (8100, a.tocsr().count_nonzero()))

    def test_vectors_of_a_matrix_however_they_are_saved(self):
        a, x = chain(60), np.random.default_rng(3).random((60, 2))
        scipy.io.mmwrite(self.folder / "A.mtx", a)
        b = a @ x
        for name, save in {
            "rows.npy": lambda file: np.save(file, b),
            "columns.npy": lambda file: np.save(file, np.asfortranarray(b.astype(">f8"))),
            "stored.npz": lambda file: np.savez(file, b=np.asfortranarray(b)),
            "packed.npz": lambda file: np.savez_compressed(file, b=b),
            "table.txt": lambda file: np.savetxt(file, b),
        }.items():
            with self.subTest(name):
                save(self.folder / name)
                config = {**plate(), "problem": {"matrix": "A.mtx", "rhs": name}}
                config["output"]["system"] = name + ".system"
                assert_allclose(self.solved_on(3, config)[1], x, atol=1e-9)
                assert_array_equal(scipy.io.mmread(self.folder / f"{name}.system" / "b.mtx"), b)

    def test_each_rank_gets_its_rows_of_the_guess(self):
        a, x = chain(3), np.array([1.0, 5, 2])
        scipy.io.mmwrite(self.folder / "A.mtx", a)
        np.save(self.folder / "b.npy", np.outer(a @ x, [1, 1]))
        np.save(self.folder / "x.npy", x[None, :])
        config = {**plate(), "problem": {"matrix": "A.mtx", "rhs": "b.npy", "initial_guess": "x.npy"}}
        report, u = self.solved_on(5, config)
        self.assertEqual([solve["iterations"] for solve in report["solves"]], [0, 0])
        assert_array_equal(u, np.outer(x, [1, 1]))

    def test_each_rank_gets_its_rows_of_near_null_vectors(self):
        """Under random scales, the constant is far worse than the right vector."""
        scales = np.random.default_rng(4).uniform(1, 3, 8100)
        a = scipy.sparse.diags(scales) @ scipy.sparse.kronsum(chain(90), chain(90)) @ scipy.sparse.diags(scales)
        scipy.io.mmwrite(self.folder / "A.mtx", a)
        np.save(self.folder / "smooth.npy", 1 / scales)
        config = {**plate(), "problem": {"matrix": "A.mtx"}}
        config["solver"]["preconditioner"] = {"type": "amg", "near_null": "ones.npy"}
        np.save(self.folder / "ones.npy", np.ones_like(scales))
        misled = self.solved_on(3, config)[0]["iterations"]
        config["solver"]["preconditioner"]["near_null"] = "smooth.npy"
        self.assertLess(self.solved_on(3, config)[0]["iterations"], misled / 2)

    def test_near_null_vectors_on_a_grid(self):
        x, y = np.meshgrid(np.arange(90), np.arange(80))
        np.save(self.folder / "modes.npy", np.column_stack([np.ones(x.size), x.ravel(), y.ravel()]))
        config = plate((90, 80))
        config["solver"]["preconditioner"] = {"type": "amg", "near_null": "modes.npy"}
        (alone, expected), (shared, u) = self.solved_on(1, config), self.solved_on(4, config)
        assert_allclose(u, expected, atol=1e-9)
        self.assertLessEqual(shared["iterations"], 1.25 * alone["iterations"])


class TimeRuns(Ranks):
    def test_a_restart_on_another_number_of_ranks(self):
        _, expected = self.solved_on(1, plate(time={"end": 0.08, "step": 0.01}))
        files = ["part.npy", "part.npz"]
        self.solved_on(3, plate(time={"end": 0.04, "step": 0.01}, output={"solution": files}))
        for file in files:
            later = {"start": 0.04, "end": 0.08, "step": 0.01, "initial": {"file": file}}
            assert_allclose(self.solved_on(2, plate(time=later))[1], expected, atol=1e-9)

    def test_a_signal_to_one_rank_stops_all_at_the_same_step(self):
        self.ranks = 3
        config = plate(time={"end": 1000, "step": 0.01}, output={"solution": "u.npy", "every": 5})
        command = self.command("--config", self.write_config(config), "--report", "report.json")
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            while run.poll() is None and not (self.folder / "u_000005.npy").exists():
                time.sleep(0.01)
            subprocess.run(["kill", f"-{signal.SIGTERM:d}", str(descendants_of(run.pid)[-1])], check=True)
            errors = run.communicate()[1]
        self.assertEqual(run.returncode, 130, errors)
        reached = json.loads((self.folder / "report.json").read_text())["t"]
        stopped = np.load(self.folder / "u.npy")
        assert_allclose(stopped, self.solved_on(1, plate(time={"end": reached, "step": 0.01}))[1], atol=1e-9)


class Faults(Ranks):
    def test_a_bad_value_on_one_rank(self):
        config = plate((90, 9))
        config["problem"]["diffusion"] = "if(x > 0.9, -1, 1)"
        self.assert_refused(config, "rank 2", "diffusion")

    def assert_second_rank_disagrees(self, first, second, word):
        launcher = [ROOT / "tests" / "run_ranks", "1"]
        outcome = subprocess.run([*launcher, *first, ":", "-n", "1", *second], capture_output=True, text=True)
        self.assertEqual(outcome.returncode, 2, outcome.stderr)
        self.assertRegex(outcome.stderr, f"^error: the ranks disagree: rank 1 .*{word}.*\n$")

    def test_other_flags_on_one_rank(self):
        command = [SOLVERAPP, "--config", self.folder / self.write_config(plate(output={}))]
        for flag, word in (("--bogus", "command line"), ("--check", "command line"), ("--verify", "verify")):
            self.assert_second_rank_disagrees(command, [*command, flag], word)

    def test_another_file_of_the_same_name(self):
        commands = []
        for scale in (1, 2):
            folder = self.folder / str(scale)
            folder.mkdir()
            scipy.io.mmwrite(folder / "A.mtx", scale * scipy.sparse.identity(8))
            commands.append(["-wdir", folder, SOLVERAPP, "--matrix", "A.mtx"])
        self.assert_second_rank_disagrees(*commands, "problem.matrix")

    def test_another_array_of_the_same_name(self):
        config = plate(output={})
        config["problem"]["source"] = {"file": "f.npy"}
        for key, shape, arguments in (
            ("problem.rhs", 8, ["--matrix", "A.mtx", "--rhs", "f.npy"]),
            ("problem.source", (38, 45), ["--config", "c.json"]),
        ):
            commands = []
            for scale in (1, 2):
                folder = self.folder / str(scale)
                folder.mkdir(exist_ok=True)
                scipy.io.mmwrite(folder / "A.mtx", chain(8))
                (folder / "c.json").write_text(json.dumps(config))
                np.save(folder / "f.npy", np.full(shape, scale))
                commands.append(["-wdir", folder, SOLVERAPP, *arguments])
            self.assert_second_rank_disagrees(*commands, key)

    def test_only_its_owner_reads_a_bad_element(self):
        scipy.io.mmwrite(self.folder / "A.mtx", chain(90))
        b = np.ones((90, 2))
        b[80, 1] = np.nan
        np.save(self.folder / "b.npy", b)
        np.savez(self.folder / "b.npz", b=b)
        for name in ("b.npy", "b.npz"):
            self.assert_refused({"problem": {"matrix": "A.mtx", "rhs": name}}, "rank 2", name, "element 161")

    def test_damage_in_an_archive_that_is_read_in_parts(self):
        np.savez(self.folder / "f.npz", f=np.ones((38, 45)))
        damaged = bytearray((self.folder / "f.npz").read_bytes())
        damaged[-1000] ^= 1
        (self.folder / "f.npz").write_bytes(damaged)
        config = plate()
        config["problem"]["source"] = {"file": "f.npz"}
        self.assert_refused(config, "f.npz", "damaged")

    def test_a_missing_file(self):
        config = plate()
        config["problem"]["source"] = {"file": "absent.npy"}
        self.assert_refused(config, "absent.npy")

    def test_what_is_not_distributed_is_named(self):
        self.assert_refused(peak(2), "refinement", "ranks")
        config = plate(solver={"preconditioner": "transform"})
        config["problem"]["diffusion"] = 1
        self.assert_refused(config, "transform", "ranks")

    def test_an_output_that_cannot_be_written(self):
        self.assert_refused(plate(output={"solution": "c.yaml/u.npy"}), "u.npy", code=3)
