#include <gtest/gtest.h>

#include "c_layout.h"
#include "graphsolve/graphsolve.hpp"

namespace graphsolve {
namespace {

TEST(CTypes, KeepTheirSizesOffsetsAndValues) {
  int n = 0;
  for (; released_layout[n].name != nullptr; ++n)
    EXPECT_EQ(present_layout[n].value, released_layout[n].value) << released_layout[n].name;
  EXPECT_GT(n, 100);
}

template <class Enum>
void expect_counted_from_zero(const char* name, std::initializer_list<Enum> enumerators) {
  int expected = 0;
  for (const Enum enumerator : enumerators) EXPECT_EQ(static_cast<int>(enumerator), expected++) << name;
}

TEST(CppTypes, EnumeratorsKeepTheirValues) {
  expect_counted_from_zero(
      "Status", {Status::converged, Status::rounding_limit, Status::max_iterations, Status::stagnated,
                 Status::breakdown, Status::indefinite, Status::diverged, Status::not_finite,
                 Status::interrupted, Status::refinement_limit, Status::stale_graph, Status::not_run});
  expect_counted_from_zero("Method", {Method::automatic, Method::jacobi, Method::cg, Method::multigrid,
                                      Method::bicgstab, Method::gmres});
  using Kind = PreconditionerKind;
  expect_counted_from_zero("PreconditionerKind", {Kind::automatic, Kind::none, Kind::jacobi, Kind::multigrid,
                                                  Kind::chebyshev, Kind::amg, Kind::ilu0});
  expect_counted_from_zero("Precision", {Precision::mixed, Precision::full});
  expect_counted_from_zero("Spmv", {Spmv::automatic, Spmv::fused, Spmv::cusparse});
  expect_counted_from_zero("Reuse", {Reuse::refresh, Reuse::keep, Reuse::rebuild});
  expect_counted_from_zero("NullSpace", {NullSpace::automatic, NullSpace::constant, NullSpace::none});
  expect_counted_from_zero("DeviceKind", {DeviceKind::automatic, DeviceKind::gpu, DeviceKind::cpu});
  expect_counted_from_zero("Mode", {Mode::loop, Mode::replay, Mode::stream});
  expect_counted_from_zero("Memory", {Memory::device, Memory::managed, Memory::shareable});
}

void do_nothing(const double* /*in*/, double* /*out*/, StreamHandle /*stream*/) {}

TEST(CppTypes, OptionsInitialiseByPosition) {
  const auto modes = std::make_shared<const std::vector<double>>();
  const Options o{Method::gmres,
                  PreconditionerKind::ilu0,
                  do_nothing,
                  0.5,
                  0.25,
                  11,
                  0.75,
                  12,
                  Precision::full,
                  true,
                  13,
                  {14, modes},
                  {DeviceKind::cpu, 15, 16},
                  Mode::stream,
                  17,
                  Spmv::fused,
                  18};
  EXPECT_EQ(std::tie(o.method, o.preconditioner, o.precision, o.mode, o.spmv),
            std::tuple(Method::gmres, PreconditionerKind::ilu0, Precision::full, Mode::stream, Spmv::fused));
  EXPECT_TRUE(o.custom_preconditioner && o.reproducible && o.amg.near_null == modes);
  EXPECT_EQ(std::tie(o.rtol, o.atol, o.relaxation), std::tuple(0.5, 0.25, 0.75));
  EXPECT_EQ(
      std::tie(o.max_iterations, o.restart, o.chebyshev_degree, o.amg.block_size, o.check_every, o.max_bytes),
      std::tuple(11, 12, 13, 14, 17, 18U));
  EXPECT_EQ(std::tie(o.device.kind, o.device.ordinal, o.device.threads), std::tuple(DeviceKind::cpu, 15, 16));

  for (const int set : {0, 1, 2}) {
    const Call call{nullptr, set == 0, set == 1, set == 2};
    EXPECT_EQ(std::tie(call.start_from_zero, call.prefetch, call.prefetch_back),
              std::tuple(set == 0, set == 1, set == 2));
  }
}

TEST(CppTypes, MatricesInitialiseByPosition) {
  const GridMatrix grid{{4, 5}, {1, 2, 3}, {6, 7, 8}, 9.0, {10.0, 11.0}, 12.0, {Boundary{13, 14, 15.0, true}}};
  EXPECT_EQ(std::tie(grid.cells.at(1), grid.lower[0], grid.upper[0]), std::tuple(5, 1, 6));
  EXPECT_EQ(std::tie(grid.diffusion.constant, grid.diffusion_by_axis.at(1).constant, grid.reaction.constant),
            std::tuple(9, 11, 12));
  const Boundary& wall = grid.boundary[0];
  EXPECT_EQ(std::tie(wall.a, wall.b, wall.value.constant, wall.is_periodic), std::tuple(13, 14, 15, true));

  const std::vector<int> offsets(4);
  const std::vector<int> columns(5);
  const std::vector<double> values(6);
  const CsrArrays csr{3, offsets, columns, values, 1, NullSpace::none};
  EXPECT_EQ(
      std::tie(csr.rows, csr.offsets.size, csr.columns.size, csr.values.size, csr.index_base, csr.null_space),
      std::tuple(3, 4, 5, 6, 1, NullSpace::none));

  const CustomOperator custom{7, do_nothing, values, true};
  EXPECT_EQ(std::tie(custom.rows, custom.diagonal.size), std::tuple(7, 6));
  EXPECT_TRUE(custom.apply && custom.has_constant_null_space);
}

TEST(CppTypes, ResultsInitialiseByPosition) {
  const SolveResult r{Status::diverged, 1, 2, 3, 4, 5};
  EXPECT_EQ(std::tie(r.status, r.iterations, r.relative_residual, r.rounding_floor, r.projected_out,
                     r.scaled_residual),
            std::tuple(Status::diverged, 1, 2, 3, 4, 5));
  const GraphCounts c{1, 2, 3, 4, 5};
  EXPECT_EQ(std::tie(c.captures, c.instantiations, c.updates, c.launches, c.host_syncs),
            std::tuple(1, 2, 3, 4, 5));
}

TEST(CppTypes, StudyStructsInitialiseByPosition) {
  const std::atomic<bool> stop = false;
  const StudyOptions o{true, 2, "graph", &stop, [] {}, [](const std::string& /*line*/) {}};
  EXPECT_EQ(std::tie(o.repeat, o.graph_file, o.stop_request), std::tuple(2, "graph", &stop));
  EXPECT_TRUE(o.verify && o.before_first_solve && o.show_progress);

  const StudyCheck check{"yaml", {"warning"}};
  EXPECT_EQ(std::tie(check.yaml, check.warnings.at(0)), std::tuple("yaml", "warning"));

  const StudyResult r{Status::diverged, true, "report", "summary", false, "note", {"warning"}, {"missed"}};
  EXPECT_EQ(std::tie(r.status, r.as_expected, r.prints_report), std::tuple(Status::diverged, true, false));
  EXPECT_EQ(std::tie(r.report, r.summary, r.device_note, r.warnings.at(0), r.missed_expectations.at(0)),
            std::tuple("report", "summary", "note", "warning", "missed"));
}

}  // namespace
}  // namespace graphsolve
