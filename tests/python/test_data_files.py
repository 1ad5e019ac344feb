"""Opens solverapp's files with NumPy, SciPy and VTK's own readers."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import scipy.io
import scipy.sparse.linalg
from numpy.testing import assert_allclose, assert_array_equal
from support import SolverAppTest, peak
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLUnstructuredGridReader


class VtkFile:
    def __init__(self, path):
        reader = vtkXMLImageDataReader() if path.suffix == ".vti" else vtkXMLUnstructuredGridReader()
        reader.SetFileName(str(path))
        reader.Update()
        self.data = reader.GetOutput()
        self.centres = vtk_to_numpy(self.filtered(vtkCellCenters()).GetPoints().GetData())

    def filtered(self, step):
        step.SetInputData(self.data)
        step.Update()
        return step.GetOutput()

    def __getitem__(self, name):
        return vtk_to_numpy(self.data.GetCellData().GetArray(name))

    def sizes(self, dimensions):
        """Wrong if a cell's corners are out of order."""
        measured = self.filtered(vtkCellSizeFilter()).GetCellData()
        return vtk_to_numpy(measured.GetArray(["Length", "Area", "Volume"][dimensions - 1]))


class DataFiles(SolverAppTest):
    def test_a_stretched_cylinder_has_its_true_corners_and_its_solids(self):
        edges = {"x": [1, 1.5, 3], "z": "s^2"}
        grid = {"cells": [2, 64, 3], "edges": edges, "upper": [1, "2*pi", 1], "coordinates": "cylindrical"}
        problem = {"grid": grid, "solid": "x > 2 and z > 0.5", "source": 1, "boundary": {"y": "periodic"}}
        self.solve({"problem": problem, "output": {"solution": "u.vtu"}})
        file = VtkFile(self.folder / "u.vtu")
        assert_allclose(file.data.GetBounds(), [-3, 3, -3, 3, 0, 1], atol=1e-12)
        rings = np.pi * np.diff(np.square(edges["x"]))
        volumes = np.diff(np.linspace(0, 1, 4) ** 2)[:, None, None] * np.full((64, 1), 1 / 64) * rings
        assert_allclose(file.sizes(3), volumes.ravel(), rtol=2e-3)
        is_solid = (np.hypot(*file.centres.T[:2]) > 2) & (file.centres[:, 2] > 0.5)
        assert_array_equal(file["solid"], is_solid)
        assert_array_equal(file["solution"] == 0, is_solid)

    def test_every_format_holds_a_linear_field_where_it_belongs(self):
        for dimensions in (1, 2, 3):
            cells, lower, upper = [5, 4, 3][:dimensions], [-1, 2, 0.5][:dimensions], [1, 5, 1][:dimensions]
            u = " + ".join(["x", "10*y", "100*z"][:dimensions])
            problem = {
                "grid": {"cells": cells, "lower": lower, "upper": upper},
                "boundary": {"all": {"dirichlet": u}},
                "diffusion": 2.5,
                "exact": u + " - x^2",
            }
            names = ["u.npy", "u.mtx", "u.vti", "u.vtu"]
            self.solve({"problem": problem, "solver": {"rtol": 1e-13}, "output": {"solution": names}})
            array = np.load(self.folder / "u.npy")
            self.assertEqual(array.shape, tuple(reversed(cells)))
            assert_array_equal(scipy.io.mmread(str(self.folder / "u.mtx")).ravel(), array.ravel())
            for name in names[2:]:
                with self.subTest(dimensions=dimensions, name=name):
                    file = VtkFile(self.folder / name)
                    bounds = np.reshape(file.data.GetBounds(), (3, 2))
                    assert_allclose(bounds[:dimensions].T, [lower, upper])
                    assert_allclose(file.sizes(dimensions), np.prod(np.subtract(upper, lower) / cells))
                    assert_array_equal(file["solution"], array.ravel())
                    assert_allclose(file["solution"], file.centres @ [1, 10, 100], atol=1e-5)
                    assert_allclose(file["error"], file.centres[:, 0] ** 2, atol=1e-5)
                    assert_array_equal(file["coefficient"], 2.5)
                    assert_array_equal(file["level"], 0)

    def test_each_axis_has_its_coefficient(self):
        problem = {"grid": {"cells": [8, 8]}, "diffusion": ["1 + x", "2 + y"], "source": 1}
        for more in ({}, {"refinement": {"where": "0.2 - x", "max_level": 1, "tolerance": 1}}):
            self.solve({"problem": problem, "output": {"solution": ["u.vti", "u.vtu"]}, **more})
            for file in (VtkFile(self.folder / "u.vti"), VtkFile(self.folder / "u.vtu")):
                assert_allclose(file["coefficient"], file.centres[:, :2] + [1, 2], rtol=1e-6)
                self.assertIsNone(file.data.GetCellData().GetArray("error"))

    def test_the_error_of_a_singular_problem_leaves_out_the_constant(self):
        problem = {
            "grid": {"cells": [64]},
            "boundary": {"all": "periodic"},
            "source": "4*pi^2*sin(2*pi*x)",
            "exact": "7 + sin(2*pi*x)",
        }
        report = self.solve({"problem": problem, "output": {"solution": "u.vti"}})
        self.assertEqual(np.abs(VtkFile(self.folder / "u.vti")["error"]).max(), report["error"]["max"])
        self.assertLess(report["error"]["max"], 1e-3)

    def test_an_adaptive_mesh_tiles_the_box_and_averages_to_the_root(self):
        for dimensions in (1, 2, 3):
            with self.subTest(dimensions=dimensions):
                report = self.solve(peak(dimensions, output={"solution": ["u.vtu", "u.vti", "u.npy"]}))
                leaves, root = VtkFile(self.folder / "u.vtu"), VtkFile(self.folder / "u.vti")
                sizes, centres = leaves.sizes(dimensions), leaves.centres[:, :dimensions]
                self.assertEqual(len(sizes), report["refinement"]["cells"])
                self.assertEqual(len(np.unique(centres, axis=0)), len(sizes))
                self.assertEqual(leaves["level"].max() + 1, report["refinement"]["levels"])
                self.assertGreater(leaves["level"].max(), 0)
                assert_allclose(sizes, (16 * 2.0 ** leaves["level"]) ** -dimensions)
                middle = (0.3, 0.7)[:dimensions] if dimensions < 3 else 0.5
                exact = np.exp(-400 * ((centres - middle) ** 2).sum(axis=1))
                assert_allclose(leaves["solution"] - exact, leaves["error"], atol=1e-6)
                self.assertEqual(np.abs(leaves["error"]).max(), report["error"]["max"])

                parent = (centres * 16).astype(int) @ 16 ** np.arange(dimensions)
                assert_allclose(np.bincount(parent, sizes), 16.0**-dimensions)
                for name in ("solution", "error"):
                    means = np.bincount(parent, sizes * leaves[name]) * 16**dimensions
                    assert_allclose(root[name], means, atol=1e-12)
                assert_array_equal(np.load(self.folder / "u.npy").ravel(), root["solution"])
                finest = np.zeros(16**dimensions)
                np.maximum.at(finest, parent, leaves["level"])
                assert_array_equal(root["level"], finest)

    def series_in(self, path):
        entries = ElementTree.parse(path).iter("DataSet")
        return [(float(entry.get("timestep")), VtkFile(path.parent / entry.get("file"))) for entry in entries]

    def test_a_time_series_lists_each_snapshot_and_the_end(self):
        name = "out/a <b> & \"c\" 'ü'"
        problem = {"grid": {"cells": [4, 4]}, "source": 3, "boundary": {"all": "periodic"}, "diffusion": "1+t"}
        for end, times in ((0.7, [0.3, 0.6, 0.7]), (0.6, [0.3, 0.6])):
            output = {"solution": [name + ".vti", name + ".vtu"], "every": 3}
            self.solve({"problem": problem, "time": {"end": end, "step": 0.1}, "output": output})
            series = self.series_in(self.folder / (name + ".pvd"))
            assert_allclose([t for t, _ in series], times)
            for t, file in series:
                assert_allclose(file["solution"], 3 * t)
                assert_allclose(file["coefficient"], 1 + t)

    def test_a_sweep_is_a_series_too(self):
        config = {
            "problem": {"grid": {"cells": [4]}, "boundary": {"all": "periodic"}, "reaction": 1},
            "sweep": {"problem.source": [5, 7]},
            "output": {"solution": "u.vtu", "every": 1},
        }
        self.solve(config)
        found = [(number, file["solution"][0]) for number, file in self.series_in(self.folder / "u.pvd")]
        assert_allclose(found, [(1, 5), (2, 7)])
        self.solve(config, "--set", "time={end: 2, step: 1}")
        for point in ("u_0001.pvd", "u_0002.pvd"):
            self.assertEqual([t for t, _ in self.series_in(self.folder / point)], [1, 2])

    def test_scipy_solves_the_written_system_to_the_same_answer(self):
        problem = {"grid": {"cells": [9, 7]}, "diffusion": "1 + 9*x*y", "source": "sin(5*x)"}
        output = {"solution": "u.npy", "system": "dump"}
        self.solve({"problem": problem, "solver": {"rtol": 1e-13}, "output": output})
        a, b = (scipy.io.mmread(str(self.folder / "dump" / name)) for name in ("A.mtx", "b.mtx"))
        x = scipy.sparse.linalg.spsolve(a.tocsr(), b.ravel())
        assert_allclose(np.load(self.folder / "u.npy").ravel(), x, atol=1e-12)

    def test_a_matrix_from_scipy_gives_a_column_for_each_right_hand_side(self):
        a = scipy.sparse.random(30, 30, 0.2, random_state=1) + 4 * scipy.sparse.eye(30)
        x = np.random.default_rng(1).normal(size=(30, 3))
        scipy.io.mmwrite(str(self.folder / "a.mtx"), a)
        np.save(self.folder / "b.npy", a @ x)
        self.solve({"problem": {"matrix": "a.mtx", "rhs": "b.npy"}, "output": {"solution": ["x.npy", "x.mtx"]}})
        assert_allclose(np.load(self.folder / "x.npy"), x, atol=1e-6)
        assert_array_equal(scipy.io.mmread(str(self.folder / "x.mtx")), np.load(self.folder / "x.npy"))
