"""Opens the pictures with Pillow, and reads values back through Matplotlib's viridis."""

import matplotlib
import numpy as np
from numpy.testing import assert_allclose
from PIL import Image
from support import SolverAppTest, peak

VIRIDIS = 255 * np.array(matplotlib.colormaps["viridis"].colors)
MARGIN = 16


def fractions_of(pixels):
    """Where each pixel is in the colour map; NaN if it is not in it."""
    colours, places = np.unique(pixels.reshape(-1, 3), axis=0, return_inverse=True)
    distances = np.linalg.norm(colours[:, None] - VIRIDIS[None], axis=2)
    fractions = np.where(distances.min(axis=1) < 10, distances.argmin(axis=1) / 255, np.nan)
    return fractions[places].reshape(pixels.shape[:2])


class Pictures(SolverAppTest):
    def picture(self, config):
        self.solve({**config, "output": {"solution": "u.png"}})
        with Image.open(self.folder / "u.png") as image:
            return fractions_of(np.asarray(image.convert("RGB"), dtype=float))

    def picture_of(self, u, **grid):
        """The solver's first guess is good enough, so any field can be drawn."""
        return self.picture(
            {"problem": {"grid": grid, "initial_guess": u, "source": 1}, "solver": {"atol": 1e300}}
        )

    def test_x_goes_right_and_y_up_in_true_proportion(self):
        picture = self.picture_of("x + 4*y", cells=[96, 48], upper=[2, 1])
        x, y = np.meshgrid(np.arange(768) // 8, np.arange(384)[::-1] // 8)
        assert_allclose(picture[MARGIN : MARGIN + 384, MARGIN:-MARGIN], (x + 4 * y) / (95 + 4 * 47), atol=0.015)
        colour_bar = picture[2 * MARGIN + 384 + 5, MARGIN:-MARGIN]
        assert_allclose(colour_bar, np.linspace(0, 1, 768), atol=0.015)

    def test_cells_smaller_than_a_pixel_are_averaged(self):
        stripes = "if(sin(1536*pi*x) > 0, 1, 0)"
        assert_allclose(self.picture_of(stripes, cells=[1536, 2])[MARGIN:700, MARGIN:-MARGIN], 0.5, atol=0.015)

    def test_a_box_shows_its_three_mid_planes(self):
        picture = self.picture_of("x + 2*y + 4*z", cells=[127, 127, 127])
        right, up = np.meshgrid(np.linspace(0, 1, 512), np.linspace(1, 0, 512))
        planes = [right + 2 * up + 2, right + 1 + 4 * up, 0.5 + 2 * right + 4 * up]
        for n, u in enumerate(planes):
            left = MARGIN + n * (512 + MARGIN)
            assert_allclose(picture[36 : 36 + 512, left : left + 512], (u - 0.5) / 6, atol=0.02)

    def test_a_line_is_drawn_as_a_curve(self):
        heights = np.isfinite(self.picture_of("x^2", cells=[768])[MARGIN : MARGIN + 384, MARGIN:-MARGIN]).sum(0)
        assert_allclose(heights, 8 + 376 * np.linspace(0, 1, 768) ** 2, atol=2)

    def test_a_constant_takes_the_middle_colour(self):
        assert_allclose(self.picture_of(3, cells=[3, 7])[MARGIN:700, MARGIN:-MARGIN], 0.5, atol=0.015)

    def test_blocks_are_outlined_and_crowd_round_the_peak(self):
        field = self.picture(peak(2))[MARGIN : MARGIN + 768, MARGIN:-MARGIN]
        outlines = np.isnan(field)
        self.assertTrue(outlines[:, 384].all() and outlines[383].all())
        row, column = np.unravel_index(np.nanargmax(field), field.shape)
        assert_allclose([column / 768, 1 - row / 768], [0.3, 0.7], atol=0.01)
        self.assertGreater(outlines[180:280, 180:280].mean(), 4 * outlines[500:, 500:].mean())

    def test_a_matrix_has_no_picture(self):
        (self.folder / "a.mtx").write_text("%%MatrixMarket matrix array real general\n1 1\n4\n")
        outcome = self.solverapp("--matrix", "a.mtx", "--set", "output.solution=x.png")
        self.assertEqual(outcome.returncode, 2)
        self.assertIn("needs a grid", outcome.stderr)

    def test_stretched_cells_and_solids_are_where_they_lie(self):
        grid = {"cells": [400, 4], "edges": {"x": "2*s^2"}}
        problem = {"grid": grid, "solid": "x > 1 and y > 0.5", "initial_guess": "x", "source": 1}
        picture = self.picture({"problem": problem, "solver": {"atol": 1e300}})[
            MARGIN : MARGIN + 384, MARGIN:-MARGIN
        ]
        assert_allclose(picture[300], np.linspace(0, 1, 768), atol=0.015)
        assert_allclose(picture[100, :380], np.linspace(0, 1, 768)[:380], atol=0.015)
        with Image.open(self.folder / "u.png") as image:
            solid = np.asarray(image.convert("RGB"))[MARGIN : MARGIN + 192, MARGIN + 390 : -MARGIN]
        self.assertEqual(np.unique(solid).tolist(), [176])

    def test_a_cylinder_is_round(self):
        picture = self.picture_of(
            "x*cos(y)", cells=[128, 512, 2], upper=[1, "2*pi", 1], coordinates="cylindrical"
        )
        right, up = np.meshgrid(np.linspace(-1, 1, 512), np.linspace(1, -1, 512))
        disc, radius = picture[36 : 36 + 512, MARGIN : MARGIN + 512], np.hypot(right, up)
        assert_allclose(disc[radius < 0.99], (right[radius < 0.99] + 1) / 2, atol=0.02)
        self.assertTrue(np.isnan(disc[radius > 1.01]).all())
