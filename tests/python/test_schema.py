"""Checks with a JSON Schema validator that the schema and the parser agree."""

import json

import jsonschema
import yaml
from support import ROOT, SolverAppTest

GRID = {"grid": {"cells": [8, 8]}}


def keys_in(schema, path=()):
    for form in schema.get("anyOf", [schema]):
        for name, inner in form.get("properties", {}).items():
            yield (*path, name), inner
            if name != "sweep":
                yield from keys_in(inner, (*path, name))


class Schema(SolverAppTest):
    def setUp(self):
        super().setUp()
        self.schema = json.loads(self.solverapp("--schema").stdout)
        jsonschema.Draft7Validator.check_schema(self.schema)
        self.validator = jsonschema.Draft7Validator(self.schema)

    def assert_both_say(self, valid, text):
        config = {"problem": GRID, **yaml.safe_load(text)}
        with self.subTest(text):
            self.assertEqual(self.validator.is_valid(config), valid)
            outcome = self.solverapp("--check", "--config", self.write_config(config))
            self.assertEqual(outcome.returncode, 0 if valid else 2, outcome.stderr)

    def test_the_examples_are_valid_with_and_without_defaults(self):
        configs = list((ROOT / "configs").glob("*.yaml"))
        self.assertTrue(configs)
        for config in configs:
            self.validator.validate(yaml.safe_load(config.read_text()))
            self.validator.validate(yaml.safe_load(self.solverapp("--check", "--config", config).stdout))

    def test_what_the_parser_takes_passes(self):
        for text in (
            "solver: {method: CG, rtol: 1d-9, max_iterations: '1e6', reproducible: 'On'}",
            "solver: {preconditioner: {type: chebyshev, degree: 5}}",
            "solver:",
            "execution: {device: 'gpu:1', threads: auto, check_every: 8}",
            "problem: {grid: {cells: 8, upper: 2*pi}, boundary: {x: Periodic}}",
            "problem: {grid: {cells: 8}, boundary: {x_min: {Neumann: 1}, x_max: {robin: {a: 1, b: 2}}}}",
            "{parameters: {k: 1, n: 2*k}, problem: {grid: {cells: [n, 4*n]}, diffusion: [k, 1 + x]}}",
            "{problem: {}, sweep: {problem.grid.cells: [[4], [4, 4]], solver.method: [cg, gmres]}}",
            "sweep: {problem.boundary.all.dirichlet: [1, x]}",
            "output: {solution: [u.NPY, u.vti, u.png], html: r.html}",
        ):
            self.assert_both_say(True, text)

    def test_mistakes_fail_both(self):
        for text in (
            "solver: {metod: cg}",
            "solver: {method: sor}",
            "solver: {restart: 1001}",
            "solver: {max_iterations: 1.5}",
            "solver: {preconditioner: {degree: 5}}",
            "solver: {preconditioner: {type: amg, levels: 5}}",
            "execution: {device: 'gpu:N'}",
            "problem: {grid: {}}",
            "problem: {grid: {cells: [1, 2, 3, 4]}}",
            "problem: {grid: {cells: 8}, boundary: {x: {dirichlet: 0, neumann: 0}}}",
            "problem: {grid: {cells: 8}, source: {path: a.npy}}",
            "time: {end: 1}",
            "parameters: {2k: 1}",
            "sweep: {solver.metod: [cg]}",
            "sweep: {solver.method: cg}",
            "output: {solution: u.jpg}",
        ):
            self.assert_both_say(False, text)

    def test_every_key_is_described_here_and_in_the_manual(self):
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        keys = list(keys_in(self.schema))
        self.assertGreater(len(keys), 60)
        for path, schema in keys:
            self.assertTrue(schema["description"])
            if path[-2:-1] != ("boundary",):
                self.assertRegex(manual, rf"[`.{{]{path[-1]}[`:.]")
