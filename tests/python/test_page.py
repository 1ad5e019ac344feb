"""Parses the report page as a browser would, and compares its charts with the JSON report."""

import base64
import io
import os

import html5lib
import numpy as np
import yaml
from numpy.testing import assert_allclose
from PIL import Image
from support import ROOT, SolverAppTest, peak

SMALL = {"grid": {"cells": [24, 16]}, "source": "x"}


def text_of(element):
    return "".join(element.itertext())


def curves_in(section):
    lines = (line.get("points").split() for line in section.iterfind(".//{*}polyline"))
    return [np.array([point.split(",") for point in line], dtype=float) for line in lines]


def values_on_log_axis(section, heights):
    """Reads heights off the chart's own tick labels."""
    ticks = [label for label in section.iterfind(".//{*}text") if label.get("class") == "end"]
    line = np.polyfit([float(tick.get("y")) for tick in ticks], np.log10([float(t.text) for t in ticks]), 1)
    return 10 ** np.polyval(line, heights)


class Page(SolverAppTest):
    def open_page(self, config, *arguments, **options):
        self.report = self.solve(config, "--set", "output.html=r.html", *arguments, **options)
        self.source = (self.folder / "r.html").read_bytes().decode()
        self.page = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(self.source)
        self.assertLess(len(self.source), 500_000)
        for element in self.page.iter():
            self.assertNotIn(element.tag, ("script", "link", "iframe", "a"))
            self.assertTrue(element.get("src", "data:").startswith("data:"))
            if element.tag != "img":
                self.assertNotRegex(" ".join(element.attrib.values()), r"\b(nan|inf)\b")
        self.assertNotRegex(self.source, r"url\(|@import|https?://")
        return {section.get("id"): section for section in self.page.iter("section")}

    def test_one_solve(self):
        sections = self.open_page({"problem": SMALL, "solver": {"preconditioner": "multigrid"}})
        self.assertEqual(list(sections), ["summary", "residuals", "solution", "time", "graph", "configuration"])
        (curve,) = curves_in(sections["residuals"])
        shown = values_on_log_axis(sections["residuals"], curve[:, 1])
        assert_allclose(shown, self.report["residual_history"], rtol=0.02)
        image = Image.open(io.BytesIO(base64.b64decode(sections["solution"].find(".//img").get("src")[22:])))
        self.assertEqual(np.asarray(image).shape, (512, 512))
        self.assertIn("q = Ap", text_of(sections["graph"]))
        self.assertEqual(
            yaml.safe_load(text_of(sections["configuration"].find("pre")))["solver"]["restart"], 30
        )

    def test_sweep_points_are_overlaid(self):
        sections = self.open_page({"problem": SMALL, "sweep": {"solver.rtol": [1e-3, 1e-6, 1e-9]}})
        lengths = [len(curve) - 1 for curve in curves_in(sections["residuals"])]
        self.assertEqual(lengths, [solve["iterations"] for solve in self.report["solves"]])
        self.assertEqual(text_of(sections["residuals"].find(".//li")), "solver.rtol = 0.001")

    def test_an_adaptive_run_shows_its_mesh_and_errors(self):
        for dimensions, planes in ((1, 1), (2, 1), (3, 3)):
            sections = self.open_page(peak(dimensions))
            self.assertEqual(len(sections["mesh"].findall(".//img")), planes)
            foreseen, estimated, true = (curve[:, 1] for curve in curves_in(sections["errors"]))
            self.assertGreater(len(foreseen), 1)
            solves = self.report["solves"]
            read = [values_on_log_axis(sections["errors"], heights) for heights in (estimated, true)]
            assert_allclose(read[0], [solve["estimated_error"] for solve in solves], rtol=0.02)
            assert_allclose(read[1], [solve["error"]["max"] for solve in solves], rtol=0.02)

    def test_it_stays_small(self):
        tiny = {"grid": {"cells": [4]}, "source": "sin(t)"}
        sections = self.open_page({"problem": tiny, "time": {"end": 1, "step": 1e-5}})
        self.assertEqual(len(self.report["solves"]), 100_000)
        self.assertLess(len(curves_in(sections["solves"])[0]), 400)

        slow = {"method": "jacobi", "relaxation": 1e-6, "max_iterations": 2000}
        sweep = {"problem.source": list(range(1, 201))}
        sections = self.open_page({"problem": {"grid": {"cells": [4]}}, "solver": slow, "sweep": sweep}, code=1)
        self.assertIn("of the sweep's 200 points", text_of(sections["residuals"]))

        np.save(self.folder / "noise.npy", np.random.default_rng(1).random((512, 512)))
        noise = {"grid": {"cells": [512, 512]}, "source": 1, "initial_guess": {"file": "noise.npy"}}
        self.open_page({"problem": noise, "solver": {"atol": 1e300}})

    def test_failures_and_extremes_are_drawn_too(self):
        overflow = {**SMALL, "initial_guess": "1e308*(2*x - 1)"}
        self.assertIn("overflowed", text_of(self.open_page({"problem": overflow}, code=1)["warnings"]))
        self.assertIn("NOT SOLVED", text_of(self.page.find(".//p")))
        self.assertIn(
            "ends at zero", text_of(self.open_page({"problem": {"grid": {"cells": [1]}}})["residuals"])
        )
        sections = self.open_page({"problem": {"matrix": str(ROOT / "configs/data/river.mtx")}})
        self.assertEqual(len(curves_in(sections["solution"])[0]), self.report["unknowns"])

    def test_the_text_of_users_stays_text(self):
        hostile = "<img src=x onerror=\"alert('1')\"> &amp; {0} 解"
        np.save(self.folder / (hostile + ".npy"), np.ones((16, 24)))
        config = {"problem": SMALL, "sweep": {"problem.source": [1, {"file": hostile + ".npy"}]}}
        name = hostile + os.fsdecode(b"\xff\x01.yaml")
        sections = self.open_page(config, "--dump-graph", "g.dot", name=name)
        self.assertEqual(len(self.page.findall(".//img")), 1)
        self.assertEqual(text_of(self.page.find(".//h1")), hostile + "\ufffd\ufffd.yaml")
        shown = yaml.safe_load(text_of(sections["configuration"].find("pre")))
        self.assertEqual(shown["sweep"]["problem.source"][1]["file"], hostile + ".npy")
        in_report = yaml.safe_load(self.report["solves"][1]["point"]["problem.source"])
        self.assertEqual(in_report["file"], hostile + ".npy")
        self.assertNotIn("onerror", (self.folder / "g.dot").read_text())
