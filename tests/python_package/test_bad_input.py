"""Each mistake is an error that names it."""

import copy

import numpy as np
import pygraphsolve as gs
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator
from systems import poisson

A, B = poisson(3), np.ones(9)


def damaged(**arrays):
    a = poisson(3)
    for name, (position, value) in arrays.items():
        getattr(a, name)[position] = value
    return a


def solve_within_itself():
    solver = gs.Solver(A, preconditioner=lambda r: solver.solve(r).x)
    solver.solve(B)


def solve_when_closed():
    with gs.Solver(A) as solver:
        pass
    solver.solve(B)


MISTAKES = [
    (lambda: gs.Solver(A, rtoll=1), "rtoll.*rtol"),
    (lambda: gs.Solver(A, rtol=-1), "^rtol"),
    (lambda: gs.Solver(A, rtol=object()), "object"),
    (lambda: gs.Solver(A, method="gc"), "gc"),
    (lambda: gs.Solver(A, null_space="all"), "null_space"),
    (lambda: gs.Solver(A, comm=3), "comm"),
    (lambda: gs.Solver(A, preconditioner=3), "preconditioner"),
    (lambda: gs.Solver(A, preconditioner=abs, mode="loop"), "mode"),
    (lambda: gs.Solver(A, preconditioner={"type": "amg", "near_null": np.ones(8)}), r"near_null.*\(8,\)"),
    (lambda: gs.Solver(A[:, :8]), r"\(9, 8\).*square"),
    (lambda: gs.Solver(sp.csr_array((0, 0))), "empty"),
    (lambda: gs.Solver(None), "None"),
    (lambda: gs.Solver("A.mtx"), "A holds no numbers"),
    (lambda: gs.Solver(A * 1j), "A is complex"),
    (lambda: gs.Solver(A * np.inf), "finite"),
    (lambda: gs.Solver(damaged(indices=(3, 99))), "99"),
    (lambda: gs.Solver(damaged(indptr=(3, 999))), "indptr"),
    (lambda: gs.Solver((A.data, A.indices, A.indptr * 9)), "offset|values|columns"),
    (lambda: gs.Solver((A.data, A.data, A.indptr)), "columns must be integers"),
    (lambda: gs.Solver(A).solve(), "needs b"),
    (lambda: gs.Solver(A).solve(B[:8]), r"b has shape \(8,\).*\(9,\)"),
    (lambda: gs.Solver(A).solve(B * 1j), "b is complex"),
    (lambda: gs.Solver(A).solve(A), "b is sparse"),
    (lambda: gs.Solver(A).solve([[1], [1, 2]]), "b is not an array"),
    (lambda: gs.Solver(A).solve(np.ma.masked_equal(B, 1)), "masked"),
    (lambda: gs.Solver(A).solve(B, B[:3]), "x0"),
    (lambda: gs.Solver(A).solve(B, out=np.ones(9, int)), "out"),
    (lambda: gs.Solver(A).solve(B, out=np.broadcast_to(B, 9)), "out"),
    (lambda: gs.Solver(A).update(values=B), "33 entries"),
    (lambda: gs.Solver(A.tocsc()).update(values=A.data), "given as CSR"),
    (lambda: gs.Solver(A).update(diffusion=2), "diffusion"),
    (lambda: gs.Solver(A).update(LinearOperator((9, 9), abs)), "LinearOperator"),
    (lambda: gs.Solver(A, preconditioner=abs).update(poisson(4)), "size"),
    (lambda: gs.Solver(A).aspreconditioner() @ B[:3], "r has shape"),
    (solve_within_itself, "within"),
    (solve_when_closed, "closed"),
    (lambda: gs.cg(A, np.ones((9, 2))), r"\(9, 2\)"),
    (lambda: gs.cg(A, B, maxiter=0), "maxiter"),
    (lambda: gs.cg(A, B, M=np.eye(3)), "M has shape"),
    (lambda: gs.cg(A, B, M=lambda r: r[:3]), "returned shape"),
    (lambda: gs.cg(A, B, M=lambda r: r * 1j), "complex"),
    (lambda: gs.gmres(A, B, callback_type="y"), "callback_type"),
    (lambda: gs.Grid([3, 0]), "cells"),
    (lambda: gs.Grid([3.5]), "cells"),
    (lambda: gs.Grid([4, 3], diffusion=np.ones((4, 3))), r"diffusion has shape \(4, 3\).*\(3, 4\)"),
    (lambda: gs.Grid([4, 3], diffusion=[1, 2, 3]), "list of 3"),
    (lambda: gs.Grid([4, 3], diffusion="1 + x"), "Formulas"),
    (lambda: gs.Grid([4, 3], diffusion=1, face_diffusion=1), "only one"),
    (lambda: gs.Grid([4, 3], boundary={"z": "periodic"}), "'z'"),
    (lambda: gs.Grid([4, 3], boundary={"x": {"neuman": 0}}), "neumann"),
    (lambda: gs.Grid([4, 3], edges={"x": [0, 1]}), "edges.x"),
    (lambda: gs.Grid([4, 3], fixed=1), "fixed"),
    (lambda: gs.Solver(gs.Grid([4, 3], diffusion=-np.ones((3, 4)))), "diffusion"),
    (lambda: gs.Solver(gs.Grid([4, 3], boundary={"x_min": "periodic"})), "periodic"),
    (lambda: gs.Solver(gs.Grid([10**6] * 3)), "cells"),
    (lambda: gs.Solver(gs.Grid([4], box={"first": [0], "cells": [2]})), "comm"),
    (lambda: gs.Solver(gs.Grid([4, 3])).update(difusion=2), "difusion"),
    (lambda: gs.run("absent.yaml"), "absent.yaml"),
    (lambda: gs.run(b"\xff.yaml".decode(errors="surrogateescape")), r"\.yaml"),
    (lambda: gs.run({"problem": {"gird": 1}}), "gird"),
]


@pytest.mark.parametrize(("mistake", "words"), MISTAKES, ids=[words for _, words in MISTAKES])
def test_it_is_named(mistake, words):
    with pytest.raises(gs.InputError, match=words) as caught:
        mistake()
    assert isinstance(caught.value, ValueError)


def test_complex_values_of_any_library(library):
    with pytest.raises(gs.InputError, match="b is complex"):
        gs.Solver(A).solve(library.array(B * 1j))


def test_a_b_that_is_not_finite_is_no_success():
    with pytest.warns(gs.SolverWarning, match="not_finite"):
        assert not gs.Solver(A).solve(B * np.nan).converged


def test_a_solver_cannot_be_copied():
    with pytest.raises(TypeError, match="pickled"):
        copy.deepcopy(gs.Solver(A))


def test_a_gpu_that_is_not_there():
    with pytest.raises((gs.MachineError, gs.InputError), match=r"(?i)gpu"):
        gs.Solver(A, device="gpu:99")


def test_the_cpu_refuses_a_gpus_arrays(streamed):
    with pytest.raises(gs.InputError, match="b is on a GPU"):
        gs.Solver(A, device="cpu").solve(streamed.array(B))
    with pytest.raises(gs.InputError, match="diffusion is on a GPU"):
        gs.Solver(gs.Grid([9], diffusion=streamed.array(B)), device="cpu")
