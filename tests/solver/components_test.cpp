#include "solver/amr/composite_multigrid.hpp"
#include "solver/engine/catalog.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/solving.hpp"

namespace graphsolve::testing {
namespace {

using Kind = PreconditionerKind;

constexpr std::array kinds{Kind::jacobi, Kind::chebyshev, Kind::ilu0, Kind::amg, Kind::multigrid};

class Components : public ExecutorTest {
 protected:
  std::unique_ptr<Preconditioner> make(Kind kind) { return row_of(kind).make(executor()); }

  Vector applied(const Component& component, const Vector& values) {
    const Buffer<double> in = upload(values);
    const Buffer<double> out = upload(Vector(values.size()));
    run_now(executor(), [&](Recorder& rec) { component.record_apply(rec, in.view(), out.view()); });
    return out.download();
  }

  /// Flexible CG on the host, which knows both components only through `record_apply`.
  Count iterations_of_cg(const LinearOperator& a, const Preconditioner& m, Vector r) {
    const auto dot = [&](const Vector& u, const Vector& v) {
      const std::array on_device{upload(u), upload(v), upload(Vector(1))};
      run_now(executor(), [&](Recorder& rec) {
        a.layout().dot(rec, on_device[0].view(), on_device[1].view(), on_device[2].data());
      });
      return on_device[2].download().front();
    };
    const double goal = 1e-16 * dot(r, r);
    Vector p = applied(m, r);
    Count iterations = 0;
    for (; iterations < 500 && !(dot(r, r) <= goal); ++iterations) {
      const Vector ap = applied(a, p);
      const double curvature = dot(p, ap);
      const double step = dot(p, r) / curvature;
      for (std::size_t n = 0; n < r.size(); ++n) r[n] -= step * ap[n];
      const Vector z = applied(m, r);
      const double beta = -dot(z, ap) / curvature;
      for (std::size_t n = 0; n < r.size(); ++n) p[n] = z[n] + beta * p[n];
    }
    return iterations;
  }
};
GS_ON_EVERY_EXECUTOR(Components);

TEST_P(Components, EveryPreconditionerServesOnTheRootOfAForest) {
  // A root that was off by any power of two would not match the finer levels' sweeps in these units.
  const auto problem =
      std::get<GridProblem>(config_of("grid: {cells: [32, 32]}, diffusion: 1e7*(1 + x)").problem);
  TestForest mesh(executor(), problem.grid, problem.periodic);
  for (unsigned round = 1; mesh.forest().levels() < 3; ++round) mesh.regrid_at_random(0.2, round);
  const CompositeSystem system(executor(), mesh.forest(), problem);
  const Vector b = applied(system, random_vector(system.size()));

  std::map<Kind, Count> iterations;
  for (const Kind kind : kinds) {
    CompositeMultigrid cycle(executor(), make(kind));
    cycle.plan(system, {});
    iterations[kind] = iterations_of_cg(system, cycle, b);
    EXPECT_LE(iterations[kind], 100) << name_of(kind);
  }
  EXPECT_LE(iterations[Kind::multigrid], 14);
  EXPECT_LE(iterations[Kind::amg], 18);
  EXPECT_LT(iterations[Kind::chebyshev], iterations[Kind::jacobi]);
}

TEST_P(Components, ARefreshReachesProgramsThatWereRecordedBefore) {
  const Grid grid{2, {24, 20}};
  const Vector r = random_vector(grid.cells.cells());
  const Vector diffusion = [&] {
    Vector values = random_vector(grid.cells.cells(), 2);
    for (double& value : values) value += 1;
    return values;
  }();
  for (const Kind kind : kinds) {
    SCOPED_TRACE(name_of(kind));
    Buffer<double> k = upload(diffusion);
    GridCoefficients coefficients;
    coefficients.arrays_last = true;
    coefficients.diffusion.fill({StridedView<const double>::dense(k.data(), grid.cells)});
    const GridOperator a(executor(), grid, coefficients);
    const std::unique_ptr<Preconditioner> m = make(kind);
    m->plan(a, {});
    const Vector before = applied(*m, r);

    const Buffer<Verdict> verdict(executor(), 1);
    const Buffer<double> in = upload(r);
    const Buffer<double> out = upload(r);
    Recorder rec;
    record_judged(rec, verdict.data(), [&](Recorder& into, Verdict* judged) {
      a.record_refresh(into, judged);
      m->record_refresh(into, judged);
    });
    m->record_apply(rec, in.view(), out.view());
    const Program step = rec.finish();

    // M⁻¹ must shrink as A grows.
    constexpr double factor = 0x1p70;
    Vector stronger = diffusion;
    for (double& value : stronger) value *= factor;
    k.upload(stronger);
    const std::size_t held = executor().held_bytes();
    executor().run_once(step);
    Vector after = out.download();
    for (double& value : after) value *= factor;
    EXPECT_LE(max_difference(after, before), 1e-6 * max_difference(before, Vector(before.size())));
    EXPECT_EQ(executor().held_bytes(), held);
  }
}

TEST_P(Components, BytesSayWhatAPlanWillHold) {
  const Grid grid{3, {24, 24, 24}};
  const Count cells = grid.cells.cells();
  const GridOperator a(executor(), grid, {});
  const SystemShape shape{cells, 7 * cells, GridShape{grid}};
  const auto expect_bytes = [&](const auto& row, const auto& plan) {
    const std::size_t before = executor().held_bytes();
    const auto component = row.make(executor());
    plan(*component);
    const auto held = static_cast<double>(executor().held_bytes() - before);
    // AMG cannot know its coarse levels beforehand.
    EXPECT_NEAR(row.bytes(shape, {}) / held, 1, row.name == "amg" ? 0.35 : 0.1) << row.name;
  };
  for (const Kind kind : kinds) expect_bytes(row_of(kind), [&](Preconditioner& m) { m.plan(a, {}); });
  for (const Method method : {Method::jacobi, Method::cg, Method::bicgstab, Method::gmres})
    expect_bytes(row_of(method), [&](IterativeMethod& iteration) { iteration.plan(a.layout(), {}); });
}

}  // namespace
}  // namespace graphsolve::testing
