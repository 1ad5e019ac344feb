"""Stops runs, continues them, and gives them outputs that fail or meet."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
import xml.etree.ElementTree as ElementTree

import numpy as np
from numpy.testing import assert_allclose
from support import SOLVERAPP, SolverAppTest

STEP = 0.01


def heat(end, cells=24, every=2, solution=("u.npy", "u.vti"), **time):
    return {
        "problem": {
            "grid": {"cells": [cells, cells]},
            "source": "100*sin(20*t + 3*x)*y",
            "diffusion": "1 + x*y",
        },
        "time": {"end": end, "step": STEP, **time},
        "solver": {"rtol": 1e-12},
        "output": {"solution": list(solution), "every": every},
    }


def moving_source(end, **time):
    config = heat(end, 16, 1, ["u.npz"], **time)
    config["problem"].update(source="500*exp(-300*((x - 0.3 - t)^2 + (y - 0.5)^2))", diffusion=0.05)
    return {**config, "refinement": {"tolerance": 6e-2, "every": 3}}


def from_file(config, name, start):
    return {**config, "time": {**config["time"], "initial": {"file": name}, "start": start}}


def leaves_in(path):
    with np.load(path) as saved:
        order = np.lexsort([*saved["corners"].T, saved["levels"]])
        return np.column_stack([saved["levels"], saved["corners"]])[order], saved["leaves"][order]


class Runs(SolverAppTest):
    def series(self, name="u.pvd"):
        entries = ElementTree.parse(self.folder / name).iter("DataSet")
        return [(round(float(entry.get("timestep")), 9), entry.get("file")) for entry in entries]

    def set_aside(self, name="whole"):
        """Moves all files into a folder."""
        files = [file for file in self.folder.iterdir() if file.is_file()]
        (self.folder / name).mkdir()
        for file in files:
            file.rename(self.folder / name / file.name)
        return self.folder / name

    def clear(self):
        for file in self.folder.glob("u*"):
            file.unlink()

    def stop_after(self, config, snapshot, delay, number):
        """Returns the report, or None if the run ended first."""
        command = [SOLVERAPP, "--config", self.write_config(config), "--report", "-"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            while run.poll() is None and not (self.folder / snapshot).exists():
                time.sleep(0.001)
            time.sleep(delay)
            run.send_signal(number)
            report = run.communicate()[0]
        self.assertIn(run.returncode, (0, 130, -number))
        return (
            json.loads(report)
            if run.returncode == 130 and json.loads(report)["t"] < config["time"]["end"]
            else None
        )

    def assert_same_field(self, name, whole, expected=None):
        if name.endswith(".npz"):
            ours, theirs = leaves_in(self.folder / name), leaves_in(whole / (expected or name))
            assert_allclose(ours[0], theirs[0])
            assert_allclose(ours[1], theirs[1], atol=1e-8)
        else:
            assert_allclose(np.load(self.folder / name), np.load(whole / (expected or name)), atol=1e-8)


class Stopping(Runs):
    def assert_stops_lose_nothing(self, config, name, rounds):
        # Without a preconditioner, most of the time goes to the solves that a signal is meant to cut short.
        config["solver"].update(method="cg", preconditioner="none")
        self.solve(config)
        whole = self.set_aside()
        snapshot = name.replace("u.", "u_{:06}.").format
        draw = random.Random(1)
        cut_solves = 0
        for done in range(10 * rounds):
            if done >= rounds and cut_solves > 0:
                break
            self.clear()
            moment = snapshot(draw.randint(1, 6)), draw.uniform(0, 0.02)
            report = self.stop_after(config, *moment, draw.choice([signal.SIGINT, signal.SIGTERM]))
            if report is None:
                continue
            cut_solves += report["solves"][-1]["status"] == "interrupted"
            self.assertEqual(report["status"], "interrupted")
            self.assertIn("time.start", report["warnings"][-1])
            if not name.endswith(".npz"):
                self.assert_same_field(name, whole, snapshot(round(report["t"] / STEP)))
            self.solve(from_file(config, name, report["t"]))
            self.assertEqual({file.name for file in self.folder.glob("*.*")}, set(os.listdir(whole)))
            for file in whole.glob("*" + name[1:]):
                self.assert_same_field(file.name, whole)
            if (whole / "u.pvd").exists():
                self.assertEqual(self.series(), self.series("whole/u.pvd"))
        self.assertGreater(cut_solves, 0)

    def test_a_signal_at_any_moment_leaves_a_run_that_can_be_continued(self):
        self.assert_stops_lose_nothing(heat(0.14, 80, 1), "u.npy", 6)

    def test_so_it_does_on_an_adaptive_mesh(self):
        config = moving_source(0.12)
        config["refinement"]["every"] = 2
        self.assert_stops_lose_nothing(config, "u.npz", 6)


class Continuing(Runs):
    def test_a_series_goes_on_from_a_snapshot_and_leaves_its_past_alone(self):
        self.solve(heat(0.1))
        whole = self.folder / "whole"
        shutil.copytree(self.folder, whole)
        past = {
            name: os.stat(self.folder / name).st_ino
            for name in ("u_000002.npy", "u_000004.npy", "u_000004.vti")
        }
        self.solve(from_file(heat(0.1), "u_000004.npy", 0.04))
        self.assertEqual({name: os.stat(self.folder / name).st_ino for name in past}, past)
        self.assertEqual(self.series(), self.series("whole/u.pvd"))
        for file in whole.glob("*.npy"):
            self.assert_same_field(file.name, whole)

    def test_it_goes_on_from_a_last_solution_between_two_snapshots(self):
        for solution, start, initial in [
            (["a&b.npy", "a&b.vti"], 7, "copy.npy"),
            (["a&b.npy"], 0, "a&b.npy"),
            (["a&b.npy", "a&b.npz"], -3, "a&b.npz"),
        ]:
            self.solve(heat(start + 0.09, solution=solution, start=start))
            whole = self.set_aside(initial + ".whole")
            report = self.solve(heat(start + 0.05, solution=solution, start=start))
            shutil.copy(self.folder / "a&b.npy", self.folder / "copy.npy")
            self.solve(from_file(heat(start + 0.09, solution=solution), initial, report["t"]))
            self.assertEqual(
                {file.name for file in self.folder.glob("a&b_*")}, {f.name for f in whole.glob("a&b_*")}
            )
            for file in whole.glob("*.npy"):
                self.assert_same_field(file.name, whole)
            if "a&b.vti" in solution:
                self.assertEqual(self.series("a&b.pvd"), self.series(whole / "a&b.pvd"))
            self.set_aside(initial + ".parts")

    def test_snapshots_that_no_series_lists_are_kept_too(self):
        config = heat(0.1, solution=["u.npy"])
        self.solve(config)
        whole = self.folder / "whole"
        shutil.copytree(self.folder, whole)
        shutil.copy(whole / "u_000004.npy", self.folder / "restart.npy")
        self.assertEqual(self.solve(from_file(config, "whole/u_000004.npy", 0.04))["warnings"], [])
        self.assertIn("from 10", self.solve(from_file(config, "restart.npy", 0.04))["warnings"][0])
        for file in whole.glob("*.npy"):
            self.assert_same_field(file.name, whole)

    def test_a_snapshot_needs_its_own_time_as_the_start(self):
        self.solve(heat(0.1))
        outcome = self.solverapp("--config", "c.yaml", "--set", "time.initial.file=u_000004.npy")
        self.assertEqual(outcome.returncode, 2)
        self.assertIn("t = 0.04", outcome.stderr)

    def test_a_run_from_a_file_of_its_own_is_numbered_alike_each_time(self):
        np.save(self.folder / "start.npy", np.ones((24, 24)))
        for _ in range(2):
            self.solve(from_file(heat(5.04), "start.npy", 5))
            self.assertEqual(self.series(), [(5.02, "u_000002.vti"), (5.04, "u_000004.vti")])

    def test_a_refined_run_goes_on_with_its_mesh_from_any_step(self):
        for scheme in ("crank_nicolson", "backward_euler"):
            config = moving_source(0.11, scheme=scheme)
            self.assertGreater(self.solve(config)["refinement"]["levels"], 2)
            whole = self.set_aside(scheme)
            for step in (3, 4, 8):
                report = self.solve(from_file(config, f"{scheme}/u_{step:06}.npz", step * STEP))
                self.assertEqual(report["warnings"], [])
                self.assert_same_field("u_000010.npz", whole)
                self.assert_same_field("u.npz", whole)
            self.clear()

    def test_a_saved_mesh_that_does_not_suit_is_named(self):
        config = moving_source(0.03)
        self.solve(config)
        self.set_aside()
        self.assertIn("t = 0.03", self.solve(from_file(config, "whole/u.npz", 0))["warnings"][0])
        config = from_file(moving_source(0.05), "whole/u.npz", 0.03)
        outcome = self.solverapp("--config", self.write_config(config), "--set", "refinement.max_level=1")
        self.assertEqual(outcome.returncode, 2)
        self.assertIn("max_level", outcome.stderr)


class Outputs(Runs):
    def shell(self, options):
        command = f"'{SOLVERAPP}' --config {self.write_config(heat(0.09))} --quiet {options}"
        return subprocess.run(command, shell=True, cwd=self.folder, capture_output=True, text=True)

    def test_standard_output_is_written_where_it_stands(self):
        for options, end in [
            ("--report /dev/stdout >>job.log", "}\n"),
            ("--report /dev/fd/3 3>>job.log", "}\n"),
        ]:
            (self.folder / "job.log").write_text("before\n")
            self.assertEqual(self.shell(options).returncode, 0)
            log = (self.folder / "job.log").read_text()
            self.assertTrue(log.startswith("before\n{") and log.endswith(end), log[:50])
        both = self.shell("--report /dev/stdout --dump-graph /dev/stdout").stdout
        self.assertTrue(both.startswith("digraph") and '"status"' in both)

    def test_a_failing_output_costs_no_other(self):
        for name in ("u.npy", "u_000004.vti"):
            (self.folder / name).symlink_to("/dev/full")
        outcome = self.shell("--report r.json --set output.html=r.html --set output.system=system")
        self.assertEqual(outcome.returncode, 3)
        self.assertIn("No space", outcome.stderr)
        self.assertEqual([t for t, _ in self.series()], [0.02, 0.06, 0.08, 0.09])
        self.assertEqual(len(json.loads((self.folder / "r.json").read_text())["warnings"]), 2)
        for name in ("u.vti", "u_000004.npy", "r.html", "system/A.mtx"):
            self.assertGreater((self.folder / name).stat().st_size, 1000)

    def test_a_closed_pipe_costs_no_other_output(self):
        reader, writer = os.pipe()
        os.close(reader)
        command = [
            SOLVERAPP,
            "--config",
            self.write_config(heat(0.02)),
            "--dump-graph",
            "-",
            "--report",
            "r.json",
        ]
        code = subprocess.run(command, cwd=self.folder, stdout=writer, stderr=subprocess.DEVNULL).returncode
        os.close(writer)
        self.assertEqual(code, 3)
        self.assertIn("pipe", (self.folder / "r.json").read_text())

    def test_outputs_that_meet_through_a_link_are_refused(self):
        (self.folder / "here").symlink_to(".")
        (self.folder / "dangling.json").symlink_to("u.npy")
        for report in ("here/u.npy", "dangling.json"):
            outcome = self.shell(f"--report {report}")
            self.assertEqual(outcome.returncode, 2)
            self.assertIn("two outputs", outcome.stderr)
        self.assertIn("a snapshot", self.shell("--report here/u_000004.npy").stderr)
        self.assertFalse((self.folder / "u.npy").exists())

    def test_a_dangling_link_is_followed(self):
        (self.folder / "links").mkdir()
        (self.folder / "links/second").symlink_to("../scratch/r.json")
        (self.folder / "r.json").symlink_to("links/second")
        self.assertEqual(self.shell("--report r.json").returncode, 0)
        self.assertTrue((self.folder / "r.json").is_symlink())
        self.assertEqual(json.loads((self.folder / "scratch/r.json").read_text())["status"], "converged")
