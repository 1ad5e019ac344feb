"""The manual's Python blocks, the examples and the benchmark, each as a program of its own."""

import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = (ROOT / "README.md", ROOT / "docs" / "python.md")
BLOCKS = [
    block for page in PAGES for block in re.findall(r"^```python\n(.*?)^```$", page.read_text(), re.M | re.S)
]


def run(folder, source, *arguments):
    for module in re.findall(r"^(?:import|from) (cupy|jax|matplotlib|mpi4py|torch)\b", source, re.M):
        if not find_spec(module):
            pytest.skip(f"there is no {module}")
    (folder / "program.py").write_text(source)
    command = [sys.executable, "-W", "error::RuntimeWarning", "program.py", *arguments]
    outcome = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert outcome.returncode == 0, outcome.stderr
    return outcome.stdout


@pytest.mark.parametrize("block", BLOCKS, ids=range(len(BLOCKS)))
def test_a_block_of_the_manual(block, tmp_path, request):
    if "cupy" in block or '"cuda"' in block:
        request.getfixturevalue("gpu")
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    run(tmp_path, block)


def test_the_script_from_scipy_gives_scipys_answer(tmp_path):
    ours = (ROOT / "apps/examples/python/from_scipy.py").read_text().replace("n = 300", "n = 60")
    scipys = ours.replace("from pygraphsolve", "from scipy.sparse.linalg")
    assert run(tmp_path, ours).split(";")[0] == run(tmp_path, scipys).split(";")[0]


def test_the_inverse_problem(tmp_path):
    run(tmp_path, (ROOT / "apps/examples/python/inverse_diffusion.py").read_text())
    assert (tmp_path / "inverse_diffusion.png").read_bytes().startswith(b"\x89PNG")


def test_every_solver_of_the_benchmark_solves_the_same_system(tmp_path):
    source = (ROOT / "apps/solverbench/python_tables.py").read_text()
    table = run(tmp_path, source, "peers", "--cells", "4096", "--repeat", "1")
    residuals = [float(found) for found in re.findall(r"(\S+e-\d+) \|$", table, re.M)]
    assert len(residuals) == table.count("^") >= 6 and max(residuals) < 2e-8
