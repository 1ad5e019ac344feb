"""Gives solverapp the files and configurations that other programs and people write."""

import json
import os
import subprocess
import zipfile
from unittest import mock

import numpy as np
import scipy.io
import scipy.sparse as sp
from numpy.testing import assert_allclose
from support import SOLVERAPP, SolverAppTest

ROWS = 12
RANDOM = np.random.default_rng(7)
DENSE = np.round(RANDOM.uniform(-9, 9, (ROWS, ROWS))) * (RANDOM.random((ROWS, ROWS)) < 0.3) + 90 * np.eye(ROWS)
COLUMNS = np.round(RANDOM.uniform(-50, 50, (ROWS, 3)), 2)
B = COLUMNS[:, 0]


def petsc_matrix(index=">i4", scalar=">f8", dense=False):
    if dense:
        return np.array([1211216, ROWS, ROWS, -1], index).tobytes() + DENSE.astype(scalar).tobytes()
    a = sp.csr_matrix(DENSE)
    head = np.concatenate([[1211216, ROWS, ROWS, a.nnz], np.diff(a.indptr), a.indices])
    return head.astype(index).tobytes() + a.data.astype(scalar).tobytes()


def petsc_vector(values, index=">i4", scalar=">f8"):
    return np.array([1211214, len(values)], index).tobytes() + values.astype(scalar).tobytes()


class Inputs(SolverAppTest):
    def setUp(self):
        super().setUp()
        scipy.io.mmwrite(self.folder / "A.mtx", sp.coo_matrix(DENSE))
        np.save(self.folder / "b.npy", B)

    def file(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def run_system(self, matrix, rhs):
        options = ["--set", "output.solution=x.npy", "--set", "solver.rtol=1e-13"]
        return self.solverapp("--matrix", matrix, *(["--rhs", rhs] if rhs else []), *options)

    def assert_solves(self, matrix="A.mtx", rhs="b.npy", b=B, rtol=1e-9):
        outcome = self.run_system(matrix, rhs)
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        assert_allclose(np.load(self.folder / "x.npy"), np.linalg.solve(DENSE, b), rtol=rtol, atol=1e-12)

    def assert_refused(self, outcome, *words):
        self.assertEqual(outcome.returncode, 2, outcome.stderr)
        self.assertTrue(outcome.stderr.strip().isprintable() and outcome.stderr.isascii(), outcome.stderr)
        for word in words:
            self.assertIn(word, outcome.stderr)


class Matrices(Inputs):
    def test_every_sparse_layout_of_scipy_is_read(self):
        layouts = [sp.csr_matrix(DENSE).asformat(name) for name in ("csr", "csc", "coo", "dia")]
        layouts += [sp.bsr_matrix(DENSE, blocksize=(2, 3)), sp.csr_matrix(DENSE, dtype=np.float32)]
        layouts += [sp.csc_array(DENSE, dtype=np.int64)]
        for number, matrix in enumerate(layouts):
            with self.subTest(matrix.format):
                sp.save_npz(self.folder / "A.npz", matrix, compressed=number % 2 == 0)
                self.assert_solves("A.npz")

    def test_duplicates_are_summed_and_the_padding_of_diagonals_is_not_read(self):
        half = sp.coo_matrix(DENSE / 2)
        twice = [np.tile(array, 2) for array in (half.data, half.row, half.col)]
        sp.save_npz(self.folder / "A.npz", sp.coo_matrix((twice[0], twice[1:])))
        self.assert_solves("A.npz")
        diagonals = sp.dia_matrix(DENSE)
        diagonals.data[diagonals.offsets > 0, 0] = np.nan
        sp.save_npz(self.folder / "A.npz", diagonals)
        self.assert_solves("A.npz")

    def test_dense_arrays_are_read(self):
        np.save(self.folder / "A.npy", np.asfortranarray(DENSE))
        np.savez_compressed(self.folder / "b.npz", anything=COLUMNS)
        self.assert_solves("A.npy", "b.npz", COLUMNS)
        sp.save_npz(self.folder / "b.npz", sp.csc_matrix(B[:, None]))
        self.assert_solves("A.npy", "b.npz")

    def test_a_bad_archive_is_refused_with_the_cause(self):
        a = sp.csr_matrix(DENSE)
        good = {"format": "csr", "shape": a.shape, "data": a.data, "indices": a.indices, "indptr": a.indptr}
        for change, word in [
            ({"indices": a.indices + 1}, "'indices' is 12"),
            ({"indptr": a.indptr[::-1]}, "rise from 0"),
            ({"data": a.data[1:]}, "but its 'data' has"),
            ({"data": a.data * 1j}, "c16"),
            ({"data": a.data * np.inf}, "not finite"),
            ({"format": "lil"}, "'lil'"),
            ({"shape": (2_000_000_000,) * 2}, "indptr"),
        ]:
            np.savez(self.folder / "A.npz", **{**good, **change})
            self.assert_refused(self.run_system("A.npz", None), "A.npz", word)
        np.savez(self.folder / "two.npz", A=DENSE, b=B)
        self.assert_refused(self.run_system("A.mtx", "two.npz"), "'A.npy', 'b.npy'")
        sp.save_npz(self.folder / "A.npz", a)
        self.assert_refused(self.run_system("A.mtx", "A.npz"), "sparse 12 x 12 matrix")
        cut = self.file("cut.npz", (self.folder / "A.npz").read_bytes()[:-30])
        self.assert_refused(self.run_system(cut, None), "damaged")

    def test_an_archive_that_grows_as_no_matrix_does_is_refused(self):
        with zipfile.ZipFile(self.folder / "A.npz", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("data.npy", bytes(40 << 20))
        self.assert_refused(self.run_system("A.npz", None), "100 times", "uncompressed")
        # Each array alone is within the limit.
        zeros = np.zeros(3_000_000)
        np.savez_compressed(self.folder / "A.npz", format="coo", shape=[2, 2], data=zeros, row=zeros, col=zeros)
        self.assert_refused(self.run_system("A.npz", None), "100 times", "uncompressed")

    def test_petsc_files_are_read_in_every_width(self):
        for index in (">i4", ">i8"):
            for scalar in (">f8", ">f4"):
                matrix, vector = petsc_matrix(index, scalar), petsc_vector(B, index, scalar)
                self.assert_solves(self.file("A", matrix), self.file("b", vector), B.astype(scalar))
                self.assert_solves(self.file("Ab.dat", matrix + vector), None, B.astype(scalar))
        self.assert_solves(self.file("A", petsc_matrix(dense=True)))
        self.assert_solves(
            rhs=self.file("b", b"".join(petsc_vector(column) for column in COLUMNS.T)), b=COLUMNS
        )

    def test_a_bad_petsc_file_is_refused_with_the_cause(self):
        for content, word in [
            (petsc_matrix(scalar=">c16"), "complex"),
            (petsc_matrix()[:-3], "ends inside"),
            (petsc_matrix() * 2, "2 matrices"),
            (petsc_matrix() + petsc_vector(B[1:]), "11 values"),
            (petsc_matrix() + petsc_vector(B * np.nan), "not finite"),
            (np.array([1211216, 2_000_000_000, 2_000_000_000, -1], ">i4").tobytes(), "ends inside"),
        ]:
            self.assert_refused(self.run_system(self.file("A", content), None), word)

    def test_other_formats_are_named_with_a_way_to_convert_them(self):
        scipy.io.savemat(self.folder / "A.mat", {"A": DENSE})
        scipy.io.hb_write(self.folder / "A.rua", sp.csc_matrix(DENSE))
        self.file("A.rb", (self.folder / "A.rua").read_bytes())
        self.file("A.h5", b"\x89HDF\r\n\x1a\n" + bytes(range(256)))
        self.file("A.bin", DENSE.tobytes())
        for name, words in [
            ("A.mat", ["MATLAB", "loadmat"]),
            ("A.rua", ["Harwell-Boeing", "hb_read"]),
            ("A.rb", ["Rutherford-Boeing", "Matrix Market"]),
            ("A.h5", ["HDF5", "h5py"]),
            ("A.bin", ["binary", "convert"]),
        ]:
            self.assert_refused(self.run_system(name, None), *words)
            self.assert_refused(self.run_system("A.mtx", name), *words)

    def test_a_file_that_can_be_read_is_read_whatever_its_name(self):
        np.savetxt(self.folder / "b.mat", B)
        self.assert_solves(self.file("A.mat", (self.folder / "A.mtx").read_bytes()), "b.mat")


class Tables(Inputs):
    def test_rows_and_columns_are_read_with_any_separator(self):
        for separator in (" ", "\t", ",", ", ", ";", "   "):
            for b, saved in [(B, B[None]), (COLUMNS, COLUMNS), (COLUMNS[:, :2], COLUMNS[:, :2])]:
                np.savetxt(self.folder / "b.txt", saved, delimiter=separator, header="a comment")
                self.assert_solves(rhs="b.txt", b=b)

    def test_a_spreadsheet_may_add_headings_quotes_and_empty_rows(self):
        lines = ['load 1,"load, second",third'] + [f'"{a}",{b},{c},' for a, b, c in COLUMNS] + [",,,"]
        self.assert_solves(rhs=self.file("b.csv", "\ufeff" + "\r\n".join(lines)), b=COLUMNS)
        self.assert_solves(rhs=self.file("b.csv", "Load (N)\n" + "\n".join(map(str, B))))

    def test_whole_numbers_with_commas_are_read_where_that_is_clear(self):
        whole = np.arange(1, 1 + 3 * ROWS).reshape(ROWS, 3)
        for b, separator in [(whole, ","), (whole[:, :2], ", ")]:
            np.savetxt(self.folder / "b.csv", b, "%d", separator)
            self.assert_solves(rhs="b.csv", b=b)
        np.savetxt(self.folder / "b.csv", whole[:, :2], "%d", ",", header="a,b", comments="")
        self.assert_solves(rhs="b.csv", b=whole[:, :2])

    def test_a_comma_that_may_be_a_decimal_one_is_refused(self):
        for first, rest in [
            ("1,5", "2,25"),
            ("1", "-2,5e-3"),
            ("1,5", "2"),
            ("1.234,5", "0,5"),
            ("1,5,", "2,5,"),
            ('"1,5"', '"2,5"'),
        ]:
            text = "\n".join([first] + [rest] * (ROWS - 1))
            self.assert_refused(self.run_system("A.mtx", self.file("b.csv", text)), "may be a decimal one")
        for line in ("1,5;2,5", "1,5\t2,5", "1\t2,5", "1,5 2,5"):
            self.assert_refused(self.run_system("A.mtx", self.file("b.csv", f"{line}\n" * ROWS)), "decimal")

    def test_a_gap_or_a_column_of_row_numbers_is_refused(self):
        for text, words in [
            ("1.5 2\n3\n", ["b.csv:2", "1 numbers"]),
            ("1.5,,2\n", ["empty cell"]),
            (",0\n0,1.5\n", ["number the rows"]),
            ("\tb\n0\t1.5\n", ["number the rows"]),
            ('"x"\n"1" 1.5\n', ["number the rows"]),
            ("nan\n" + "1\n" * ROWS, ["b.csv:1"]),
            ("1 2\n" * 5, ["5 rows of 2"]),
        ]:
            self.assert_refused(self.run_system("A.mtx", self.file("b.csv", text)), *words)


class Configurations(Inputs):
    GRID = "problem:\n  grid: {cells: 8}\n"

    def configure(self, text, *options):
        return self.solverapp("--config", self.file("c.yaml", text), *options)

    def test_an_open_quote_is_refused_with_its_line(self):
        for output in ('\n  report: "r.json', "\n  report: 'r.json", '\n  {report: "r.json}'):
            for rest in (
                "\nexpect:\n  max_iterations: 0\n",
                "\nexpect: {status: stagnated}",
                "\n",
                "\r\n\r\n",
                "\n# 2\" or 3'\n",
                '\nexpect: {status: "converged"}\n',
                "",
            ):
                self.assert_refused(self.configure(self.GRID + "output:" + output + rest), "c.yaml:4", "quote")
        self.assertEqual(self.configure(self.GRID + '  source: "1 +\n    x"\n').returncode, 0)

    def test_a_tag_is_not_dropped(self):
        for source in (
            "! (x < 0.5)",
            "!(x < 0.5)",
            "!x",
            "&a ! (x < 0.5)",
            '! "x"',
            "!include f.yaml",
            "!!x + 1",
            "!<x> 1",
        ):
            for start in ("", "\ufeff# é\n"):
                self.assert_refused(
                    self.configure(f"{start}{self.GRID}  source: {source}\n"), "source", "'not'"
                )
        for source in ("! (x < 0.5)", "!x"):
            self.assert_refused(self.configure(self.GRID, "--set", f"problem.source={source}"), "'not'")
        for source in ("!!str x != 1", '&a "x != 1"', ">\n    x != 1"):
            self.assertEqual(self.configure(f"{self.GRID}  source: {source}\n").returncode, 0)

    def test_hundreds_of_layers_may_be_chained_either_way(self):
        layers = np.arange(1, 601)
        downwards = "".join(f"if(x < {n}, {n}, " for n in layers) + "0" + ")" * len(layers)
        upwards = "".join(f"if(x < {n}, " for n in layers[::-1]) + "1" + "".join(f", {n + 1})" for n in layers)
        steps = "".join(f"(x > {n - 1}) + (" for n in layers) + "0" + ")" * len(layers)
        for source in (downwards, upwards, steps):
            grid = {"cells": len(layers), "upper": len(layers)}
            problem = {"grid": grid, "diffusion": 1e-30, "reaction": 1, "source": source}
            self.solve({"problem": problem, "output": {"solution": "u.npy"}})
            assert_allclose(np.load(self.folder / "u.npy"), layers)

    def test_json_may_be_indented_with_tabs(self):
        config = {"problem": {"grid": {"cells": [8, 6]}, "source": "x"}, "expect": {"status": "converged"}}
        outcome = self.configure("\ufeff# A comment\n" + json.dumps(config, indent="\t"), "--report", "-")
        self.assertEqual(json.loads(outcome.stdout)["cells"], [8, 6], outcome.stderr)

    def test_a_tilde_is_the_home_folder(self):
        with mock.patch.dict(os.environ, HOME=str(self.folder / "home")):
            self.configure(self.GRID, "--set", "output.solution=~/u.npy", "--dump-graph=~/g.dot")
            self.assertEqual(self.configure(self.GRID + "  source: {file: ~/u.npy}").returncode, 0)
            self.assert_refused(self.configure(self.GRID, "--set", "output.solution=~other/u.npy"), "'~other'")
        # CUDA keeps a hidden cache there.
        self.assertEqual(sorted(file.name for file in self.folder.glob("home/[!.]*")), ["g.dot", "u.npy"])
        self.assertFalse(list(self.folder.glob("~*")))

    def test_a_dash_is_standard_output(self):
        graph = self.configure(self.GRID, "--dump-graph", "-").stdout
        self.assertTrue(graph.startswith("digraph") and graph.endswith("}\n"), graph)
        self.assert_refused(self.configure(self.GRID, "--dump-graph", "-", "--report", "-"), "both")
        self.assert_refused(self.configure(self.GRID, "--set", "output.html=-"), "/dev/stdout")
        self.assertFalse((self.folder / "-").exists())

    def test_a_tolerance_that_has_lost_its_minus_is_warned_of(self):
        self.assertIn("minus", self.configure(self.GRID + "  source: 1\nsolver: {rtol: 1e8}").stderr)

    def test_refinement_runs_under_a_limit_on_addresses(self):
        limited = ["sh", "-c", 'ulimit -v 4000000 && exec "$@"', "sh", SOLVERAPP]
        if subprocess.run([*limited, "--version"], capture_output=True).returncode != 0:
            self.skipTest("a sanitizer needs more addresses than that")
        self.file("c.yaml", self.GRID + "  source: 100*exp(-100*x)\nrefinement: {tolerance: 1e-4}\n")
        for method in ("cg", "gmres"):
            options = ["--set", f"solver.method={method}", "--set", "execution={device: cpu, threads: 2}"]
            command = [*limited, "--config", "c.yaml", "--verify", "--report", "-", *options]
            outcome = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            self.assertEqual(outcome.returncode, 0, outcome.stderr)
            self.assertGreater(json.loads(outcome.stdout)["refinement"]["levels"], 2)
