"""Tests of the installed package. With GRAPHSOLVE_REQUIRE_GPU set, a missing GPU fails instead of skipping."""

import os
import signal
import threading

import numpy as np
import pygraphsolve as gs
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def need_gpu():
    if gs.Solver(np.eye(1)).device == "gpu":
        return
    if os.environ.get("GRAPHSOLVE_REQUIRE_GPU"):
        pytest.fail(f"there is no GPU: {gs.devices()}")
    pytest.skip("there is no GPU")


class Library:
    """Moves arrays between NumPy and one library on one device."""

    def __init__(self, name):
        self.name, self.is_on_gpu = name.split("-")[0], name.endswith("gpu")
        if self.is_on_gpu:
            need_gpu()
        self.module = pytest.importorskip(self.name)
        if self.name == "jax":
            self.module.config.update("jax_enable_x64", True)
            self.device = self.module.devices("gpu" if self.is_on_gpu else "cpu")[0]
        else:
            self.device = "cuda" if self.is_on_gpu else "cpu"

    def array(self, values):
        if self.name == "torch":
            return self.module.tensor(np.asarray(values), device=self.device)
        if self.name == "jax":
            return self.module.device_put(np.asarray(values), self.device)
        return self.module.array(values)

    def host(self, array):
        if self.name == "torch":
            return array.numpy(force=True)
        return array.get() if self.name == "cupy" else np.asarray(array)


@pytest.fixture
def interrupt_soon():
    """A shell starts background jobs with Ctrl-C ignored. The timer runs only if the GIL is released."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start
    signal.signal(signal.SIGINT, earlier)


@pytest.fixture
def gpu():
    need_gpu()


@pytest.fixture(params=["numpy-cpu", "torch-cpu", "jax-cpu", "cupy-gpu", "torch-gpu", "jax-gpu"])
def library(request):
    return Library(request.param)


@pytest.fixture(params=["numpy-cpu", "torch-cpu", "cupy-gpu", "torch-gpu"])
def mutable(request):
    return Library(request.param)


@pytest.fixture(params=["torch-cpu", "torch-gpu"])
def pytorch(request):
    return Library(request.param)


@pytest.fixture(params=["jax-cpu", "jax-gpu"])
def xla(request):
    found = Library(request.param)
    with found.module.default_device(found.device):
        yield found


@pytest.fixture(params=["cupy-gpu", "torch-gpu"])
def streamed(request):
    return Library(request.param)
