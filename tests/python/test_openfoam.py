"""Runs OpenFOAM's programs with the plug-in and with their stock solvers, for scripts/check_openfoam."""

import os
import re

import numpy as np
from openfoam_case import CAVITY, DAM_BREAK, HEADER, PITZ_DAILY, Case
from support import SolverAppTest

# A sixth of the gap between two cylinders, the inner of which turns.
SECTOR = """
vertices ((1 0 0) (2 0 0) (1 1.7320508075688772 0) (0.5 0.8660254037844386 0)
          (1 0 1) (2 0 1) (1 1.7320508075688772 1) (0.5 0.8660254037844386 1));
blocks (hex (0 1 2 3 4 5 6 7) (20 30 1) simpleGrading (1 1 1));
edges (arc 0 3 origin (0 0 0) arc 1 2 origin (0 0 0) arc 4 7 origin (0 0 1) arc 5 6 origin (0 0 1));
turning { type KIND; transform rotational; rotationAxis (0 0 1); rotationCentre (0 0 0); }
boundary (
  movingWall { type wall; faces ((0 4 7 3)); }
  fixedWalls { type wall; faces ((1 2 6 5)); }
  start { $turning; neighbourPatch end; faces ((0 1 5 4)); }
  end { $turning; neighbourPatch start; faces ((3 7 6 2)); }
  frontAndBack { type empty; faces ((0 3 2 1) (4 5 6 7)); }
);
"""


def make_sector(case, kind="cyclic"):
    (case.folder / "system/blockMeshDict").write_text(HEADER + SECTOR.replace("KIND", kind))
    coupled = f"start {{ type {kind}; }} end {{ type {kind}; }}"
    case.append("0/p", f"boundaryField {{ {coupled} }}")
    turning = "movingWall { type rotatingWallVelocity; origin (0 0 0); axis (0 0 1); omega 2; }"
    case.append("0/U", f"boundaryField {{ {coupled} {turning} }}")


class Serial(SolverAppTest):
    count = 1

    def case(self, tutorial, name="ours", **controls):
        return Case(tutorial, self.folder / name, self.count, **controls)

    def pair(self, tutorial, change, **controls):
        """Runs the case with the stock solvers and with ours."""
        stock, ours = (self.case(tutorial, name, **controls) for name in ("stock", "ours"))
        for case in (stock, ours):
            change(case)
        ours.use_plugin()
        for case in (stock, ours):
            case.run()
        self.assertEqual({solve.solver for solve in ours.solves()}, {"graphsolve"})
        self.assertNotIn("graphsolve, solving", ours.log)
        if os.environ.get("GRAPHSOLVE_REQUIRE_GPU"):
            self.assertNotIn("on the CPU", ours.log)
        return stock, ours

    def assert_fields_agree(self, stock, ours, names, within):
        for name in names:
            expected = stock.field(name)
            difference = abs(ours.field(name) - expected).max() / abs(expected).max()
            self.assertLess(difference, within, name)

    def check(self, tutorial, names, change=lambda case: None, within=1e-5, **controls):
        """With tight tolerances the solver's choice must not show in the fields."""

        def prepare(case):
            change(case)
            case.tighten(1e-12 if case.folder.name == "stock" else 1e-10)

        stock, ours = self.pair(tutorial, prepare, **controls)
        self.assertLess(max(solve.final for solve in ours.solves()), 1e-10)
        self.assertEqual(ours.solves()[0].initial, stock.solves()[0].initial)
        self.assert_fields_agree(stock, ours, names, within)
        return ours

    def builds(self, case):
        return re.findall(r"Built for (\S+)", case.log)

    def test_cavity(self):
        ours = self.check(CAVITY, ["U", "p"])
        self.assertEqual(sorted(self.builds(ours)), ["Ux", "Uy", "p"])

    def test_pitz_daily(self):
        ours = self.check(PITZ_DAILY, ["U", "p", "k", "epsilon"], endTime=20, writeInterval=20)
        self.assertEqual(sorted(self.builds(ours)), ["Ux", "Uy", "epsilon", "k", "p"])

    def test_dam_break(self):
        ours = self.check(DAM_BREAK, ["U", "p_rgh", "alpha.water"], endTime=0.2)
        self.assertEqual(sorted(self.builds(ours)), ["alpha.water", "p_rgh"])

    def test_the_tutorials_own_tolerances_hold(self):
        stock, ours = self.pair(CAVITY, lambda case: None)
        for first, last in zip(ours.solves("p")[::2], ours.solves("p")[1::2], strict=True):
            self.assertLess(first.final, max(1e-6, 0.05 * first.initial))
            self.assertLess(last.final, 1e-6)
        self.assertGreater(ours.solves("p")[0].final, 1e-6)
        self.assertEqual(ours.solves("Ux")[-1].iterations, 0)
        self.assert_fields_agree(stock, ours, ["U", "p"], 1e-3)

    def test_pitz_daily_reaches_the_stock_steady_state(self):
        stock, ours = (self.case(PITZ_DAILY, name) for name in ("stock", "ours"))
        ours.use_plugin(replacing="GAMG")
        for case in (stock, ours):
            case.run()
            self.assertIn("SIMPLE solution converged", case.log)
        self.assertTrue(all(solve.final < 0.1 * solve.initial for solve in ours.solves("p")))
        self.assertEqual(self.builds(ours), ["p"])
        # SIMPLE itself stops at a residual of 0.01.
        self.assert_fields_agree(stock, ours, ["U", "p"], 0.01)

    def test_rotating_cyclic_patches(self):
        self.check(CAVITY, ["U", "p"], make_sector, endTime=0.1)

    def test_a_cyclic_patch_with_a_jump(self):
        def with_fan(case):
            make_sector(case)
            fan = "{ type fixedJump; patchType cyclic; jump uniform 3; value uniform 0; }"
            case.append("0/p", f"boundaryField {{ start {fan} end {fan} }}")
            case.append(
                "system/decomposeParDict", "constraints { fan { type preservePatches; patches (start end); } }"
            )

        self.check(CAVITY, ["U", "p"], with_fan, endTime=0.1)

    def test_another_coupling_is_an_error_that_names_the_patch(self):
        case = self.case(CAVITY)
        make_sector(case, "cyclicAMI")
        case.use_plugin()
        self.assertNotEqual(case.run(may_fail=True), 0)
        self.assertRegex(case.log, "patch (start|end) has the type cyclicAMI")

    def test_a_changed_mesh_is_rebuilt(self):
        def shrink(case):
            case.edit("system/blockMeshDict", r"\(32 32 32\)", "(8 8 8)")

        tutorial = "multiphase/interFoam/laminar/damBreakWithObstacle"
        ours = self.check(tutorial, ["U", "p_rgh", "alpha.water"], shrink, endTime=0.04)
        self.assertGreater(self.builds(ours).count("p_rgh"), 1)

    def test_min_iter_and_max_iter(self):
        case = self.case(CAVITY, endTime=0.1)
        case.use_plugin()
        limits = "p { tolerance 0; relTol 0; maxIter 2; } pFinal { tolerance 1; minIter 3; } U { tolerance 0; }"
        case.append("system/fvSolution", f"solvers {{ {limits} }}")
        case.run()
        self.assertEqual({solve.iterations for solve in case.solves("p")[::2]}, {2})
        self.assertTrue(all(3 <= solve.iterations <= 5 for solve in case.solves("p")[1::2]), case.solves("p"))
        self.assertTrue(all(solve.iterations < 200 and solve.final < 1e-13 for solve in case.solves("U.")))

    def test_a_configuration_is_read(self):
        case = self.case(CAVITY, endTime=0.1)
        case.use_plugin()
        self.write_config({"solver": {"method": "gmres", "preconditioner": "ilu0"}}, "ours/system/p.yaml")
        case.append("system/fvSolution", 'solvers { p { config "<system>/p.yaml"; } }')
        case.run()
        self.assertRegex(case.log, r"Built for p on the .PU: gmres\(30\) with ilu0")

    def test_a_tolerance_in_the_configuration_is_refused(self):
        case = self.case(CAVITY)
        case.use_plugin()
        self.write_config({"solver": {"rtol": 1e-3}}, "ours/system/p.yaml")
        case.append("system/fvSolution", 'solvers { p { config "<system>/p.yaml"; } }')
        self.assertNotEqual(case.run(may_fail=True), 0)
        self.assertRegex(case.log, "cannot solve for p: .*p.yaml: rtol.*fvSolution")

    def test_it_solves_the_coarsest_level_of_gamg(self):
        case = self.case(PITZ_DAILY, endTime=3)
        case.control(libs="(graphsolveFoam)")
        coarsest = "nCellsInCoarsestLevel 300; coarsestLevelCorr { solver graphsolve; relTol 0.01; }"
        case.append("system/fvSolution", f"solvers {{ p {{ {coarsest} }} }}")
        case.run()
        np.testing.assert_array_less([solve.final / solve.initial for solve in case.solves("p")], [0.1] * 3)


class Decomposed(Serial):
    # MPICH waits busily, so a rank without a core of its own makes every step take seconds.
    count = 3 if len(os.sched_getaffinity(0)) > 2 else 2
