"""Runs solverapp on a pseudo-terminal."""

import contextlib
import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import time

from support import ROOT, SOLVERAPP, SolverAppTest

ENDLESS = {
    "problem": {"grid": {"cells": [16, 16]}, "source": 1},
    "solver": {"method": "jacobi", "relaxation": 1e-9, "max_iterations": 1e11},
}


class Terminal(SolverAppTest):
    def watch(self, config, until, *arguments, columns=80, redirect=False):
        """What the terminal gets. Ctrl-C comes once the pattern `until` has shown, or with None after 1.5 s."""
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        with subprocess.Popen(
            [SOLVERAPP, "--config", self.write_config(config), *arguments],
            cwd=self.folder,
            stdout=subprocess.DEVNULL if redirect else theirs,
            stderr=theirs,
            env={**os.environ, "TERM": "xterm"},
        ) as program:
            os.close(theirs)
            shown = ""
            deadline = time.monotonic() + 60
            while until and not re.search(until, shown, re.DOTALL) and time.monotonic() < deadline:
                shown += os.read(ours, 4096).decode()
            time.sleep(0 if until else 1.5)
            program.send_signal(signal.SIGINT)
            with contextlib.suppress(OSError):
                while more := os.read(ours, 4096):
                    shown += more.decode()
        os.close(ours)
        self.assertEqual(program.returncode, 130)
        return shown

    def test_one_line_counts_iterations_and_is_erased_before_the_summary(self):
        live, summary = self.watch(ENDLESS, r"(left.*){4}").rsplit("\r\033[K", 1)
        self.assertNotIn("\n", live)
        counts = re.findall(r"iteration ([\d,]+), residual \d\.\de[-+]\d\d, about [\d.]+ \w+ left", live)
        self.assertGreater(int(counts[-1].replace(",", "")), int(counts[0].replace(",", "")))
        self.assertRegex(summary, r"(?s)^problem.*stopped before the end")

    def test_it_shows_points_and_steps_and_fits_a_narrow_terminal(self):
        config = {
            "problem": ENDLESS["problem"],
            "time": {"end": 1, "step": 1e-9},
            "sweep": {"time.end": [1, 2]},
        }
        shown = self.watch(config, r"point 1 of 2, step [\d,]+, t = ", columns=44)
        lines = re.findall(r"\r(\[.*?)\033\[K", shown)
        self.assertRegex(lines[-1], "step|writing")
        self.assertEqual(max(map(len, lines)), 43)

    def test_it_is_absent_if_redirected_or_quiet(self):
        self.assertNotIn("\033", self.watch(ENDLESS, None, redirect=True))
        self.assertNotIn("\033", self.watch(ENDLESS, None, "--quiet"))

    def test_the_summary_fits_a_screen(self):
        everything = ["--verify", "--set", "output={solution: [u.npy, u.vti], every: 1, html: r.html}"]
        for name, more in (("sweep", everything), ("refine_peak", []), ("nonsymmetric", []), ("heat", [])):
            lines = self.solverapp("--config", ROOT / f"configs/{name}.yaml", *more).stdout.splitlines()
            self.assertIn("status    converged", lines)
            self.assertLessEqual(len(lines), 24)
            self.assertLessEqual(max(len(line) for line in lines if str(ROOT) not in line), 80)
