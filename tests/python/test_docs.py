"""Follows each page of the manual from top to bottom, in a folder that looks like a built clone."""

import json
import os
import re
import shutil
import subprocess

import jsonschema
import numpy as np
import yaml
from support import PROGRAMS, ROOT, SolverAppTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These are what runs this check, or are run beside it.
RUN_BY_CI = ("scripts/test", ".ci/run", "pip install .")
INCLUDES = [f"-I{ROOT / folder}" for folder in (".", "include")]
# It adds what a root user with few cores needs, and a time limit.
LAUNCHER = ROOT / "tests" / "run_ranks"

# What a fragment may take for granted.
AROUND_YAML = {"parameters": {"alpha": 1}, "problem": {"grid": {"cells": [6, 6]}, "source": "alpha"}}
AROUND_CPP = """
#include <graphsolve/graphsolve.hpp>
#ifdef __CUDACC__
__global__ void predict(double*, double*) {}
__global__ void project(double*, double*, const graphsolve::SolveResult*) {}
cudaStream_t stream;
cudaGraph_t graph;
#else
graphsolve::StreamHandle stream;
#endif
int nx, ny, nz, blocks, threads;
double *b, *p, *velocity, *coefficients;
std::vector<double> inverse_density, y_edges, kx, ky, level_set;
void fragment(graphsolve::Solver& pressure) {{
"""
AROUND_CMAKE = """
cmake_minimum_required(VERSION 3.22)
project(Mine CXX)
enable_testing()
add_executable(my_code solve.cpp)
"""


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(SolverAppTest):
    def shell(self, command):
        environment = {**os.environ, "HOME": str(self.folder), "GRAPHSOLVE_BUILD_DIR": str(PROGRAMS)}
        outcome = subprocess.run(
            ["bash", "-ec", command], cwd=self.folder, env=environment, capture_output=True, text=True
        )
        self.assertEqual(outcome.returncode, 0, f"{command}\n{outcome.stdout}\n{outcome.stderr}")

    def imitate_clone(self):
        self.setUp()
        shutil.copytree(ROOT / "configs", self.folder / "configs")
        (self.folder / "build").symlink_to(PROGRAMS)
        (self.folder / "apps").symlink_to(ROOT / "apps")
        (self.folder / "scripts").mkdir()
        for script in (ROOT / "scripts").iterdir():
            (self.folder / "scripts" / script.name).write_text(f'#!/bin/sh\nexec "{script}" "$@"\n')
            (self.folder / "scripts" / script.name).chmod(0o755)
        (self.folder / "rigid_body.mtx").write_text(
            "%%MatrixMarket matrix array real general\n36 3\n"
            + "".join(f"{int(row % 3 == column)}\n" for column in range(3) for row in range(36))
        )
        np.save(self.folder / "nodes.npy", np.argwhere(np.ones((6, 3))).astype(float))
        np.save(self.folder / "is_pressure.npy", (np.arange(36) % 3 == 2).astype(float))

    def check_sh(self, text):
        lines = [line for line in text.splitlines() if line.split("#")[0].strip() not in RUN_BY_CI]
        lines = [line.replace("mpiexec -n", str(LAUNCHER)) for line in lines]
        # The benchmark runs its smallest rows only.
        small = r"\1 --repeat 1 --max-cells 32768 "
        self.shell(
            "\n".join(
                re.sub(r"(build/solverbench[^#]*)", small, re.sub(r"--max-cells \d+", "", line))
                for line in lines
            )
        )

    def check_yaml(self, text):
        config = {**AROUND_YAML, **yaml.safe_load(text)}
        jsonschema.validate(config, json.loads(self.solverapp("--schema").stdout))
        self.solve(config)

    def check_cpp(self, text):
        source = text if "#include" in text else AROUND_CPP + text + "}}\n"
        if "<<<" not in text:
            (self.folder / "snippet.cpp").write_text(source)
            standard = "c++20" if '#include "' in text else "c++17"
            compiler = "mpicxx" if "mpi.hpp" in text else "g++"
            self.shell(
                f"{compiler} -std={standard} -fsyntax-only -DGRAPHSOLVE_CUDA=0 {' '.join(INCLUDES)} snippet.cpp"
            )
        elif shutil.which("nvcc"):
            (self.folder / "snippet.cu").write_text(source)
            self.shell(f"nvcc -std=c++17 -c {' '.join(INCLUDES)} snippet.cu")
        else:
            self.skipTest("no nvcc")

    def check_cmake(self, text):
        (self.folder / "CMakeLists.txt").write_text(AROUND_CMAKE + text)
        self.shell(
            "cmake -S . -B mine -DCMAKE_PREFIX_PATH=~/graphsolve; cmake --build mine; ctest --test-dir mine"
        )

    def check_python(self, text):
        """The tests of the Python package run it."""
        compile(text, "block", "exec")

    def check_text(self, _text):
        pass

    def test_every_block_works(self):
        for page in PAGES:
            self.imitate_clone()
            for language, text in BLOCK.findall(page.read_text()):
                with self.subTest(page=page.name, block=text.splitlines()[0]):
                    if name := re.match(r"(?:#|//) (\w+\.\w+)\n", text):
                        (self.folder / name[1]).write_text(text)
                    getattr(self, f"check_{language}")(text)

    def test_every_link_and_path_leads_somewhere(self):
        for page in PAGES:
            text = BLOCK.sub("", page.read_text())
            for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))
            for path in re.findall(r"`((?:apps|configs|graphs|scripts|solver|tests)/[\w/.]*)[` ]", text):
                self.assertTrue((ROOT / path).exists(), f"{page.name}: {path}")

    def test_the_examples_in_the_help_run(self):
        self.imitate_clone()
        examples = re.findall(r"^  (solverapp .*)", self.solverapp("--help").stdout, re.MULTILINE)
        self.assertGreater(len(examples), 3)
        for example in examples:
            self.shell("build/" + example)
