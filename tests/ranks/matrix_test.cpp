#include <fmt/format.h>

#include "apps/solverbench/hard_matrices.hpp"
#include "graphs/core/test_hooks.hpp"
#include "tests/api/callers.hpp"
#include "tests/ranks/parts.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/pairs.hpp"
#include "tests/support/refreshing.hpp"

namespace graphsolve::testing {
namespace {

class SharedMatrices : public RanksTest {
 protected:
  static CsrArrays arrays_of(const SparseMatrix& a) { return {a.rows, a.offsets, a.columns, a.values}; }

  static void expect_about_the_iterations_of_one(const SparseMatrix& a, Options chosen) {
    // One rank would factorise the smaller ones.
    chosen.preconditioner = PreconditionerKind::amg;
    const Vector b = without_mean(random_vector(a.rows));
    const Count alone = solve_alone(arrays_of(a), b, chosen).result.iterations;
    for (const int ranks : {1, 2, 5}) {
      const SharedAnswer shared = solve_in_rows(a, ranks, b, chosen);
      EXPECT_LT(relative_residual(a, b, shared.x), 2 * chosen.rtol)
          << ranks << " ranks: " << shared.explanation;
      EXPECT_LE(shared.result.iterations, alone + alone / 4 + 1) << ranks << " ranks";
    }
  }
};
GS_ON_RANKS(SharedMatrices);

TEST_P(SharedMatrices, EveryMethodAgreesWithADenseSolve) {
  const SparseMatrix a = shuffled_matrix(random_lattice(14, 1));
  const Vector b = random_vector(a.rows);
  const Vector expected = solve_dense(to_dense(a), b);
  for (Options chosen : every_pair(options(), false)) {
    SCOPED_TRACE(
        fmt::format("{} with {}", static_cast<int>(chosen.method), static_cast<int>(chosen.preconditioner)));
    if (chosen.method == Method::jacobi) chosen.rtol = 1e-3;
    const SharedAnswer shared = solve_in_rows(a, 4, b, chosen);
    EXPECT_EQ(name_of(shared.result.status), "converged");
    EXPECT_LT(relative_difference(shared.x, expected), 1000 * chosen.rtol);
  }
}

TEST_P(SharedMatrices, AlgebraicLevelsCoupleTheRanks) {
  Options chosen = options();
  chosen.rtol = 1e-8;
  for (const double wall : {1, 0}) expect_about_the_iterations_of_one(laplacian(3, 20, wall), chosen);
  expect_about_the_iterations_of_one(
      laplacian(2, 90, 1, [](Index /*point*/, int axis) { return axis == 1 ? 100.0 : 1.0; }), chosen);
  expect_about_the_iterations_of_one(swirl(80, 1), chosen);
  chosen.precision = Precision::full;
  expect_about_the_iterations_of_one(laplacian(2, 70), chosen);
}

TEST_P(SharedMatrices, SoTheyDoWithWhatIsFoundInTheMatrix) {
  test_hooks::most_gathered = 300;
  Options chosen = options();
  chosen.rtol = 1e-8;
  const Vector scales = random_scales(Count{40} * 40, 4, 2);
  for (const SparseMatrix& a :
       {bench::rotated(48, 25), bench::vortex(16), scaled(laplacian(2, 40), scales, scales)})
    expect_about_the_iterations_of_one(a, chosen);
}

TEST_P(SharedMatrices, WhatOnlyOneRankCanDoIsRefusedByName) {
  on_thread_ranks(2, [&](const graphsolve_ranks& ranks) {
    const RowPart own(staggered_flow(4, 1, 0), ranks);
    for (const auto& [kind, name] :
         {std::pair(PreconditionerKind::direct, "direct"), std::pair(PreconditionerKind::schur, "schur")}) {
      Options chosen = options();
      chosen.preconditioner = kind;
      EXPECT_TRUE(
          refuses([&] { Solver(ranks, CsrArrays{own.rows, own.offsets, own.columns, own.values}, chosen); },
                  {name, "several ranks"}));
    }
  });
}

TEST_P(SharedMatrices, SoTheyDoWithBlocksAndModes) {
  Options chosen = options();
  chosen.rtol = 1e-8;
  chosen.amg = {2, std::make_shared<const Vector>(rigid_body_modes(48))};
  expect_about_the_iterations_of_one(truss(48), chosen);
}

TEST_P(SharedMatrices, RowsThatAreScatteredOverTheRanksAreRegrouped) {
  test_hooks::most_gathered = 2000;
  Options chosen = options();
  chosen.rtol = 1e-8;
  for (const SparseMatrix& a : {laplacian(2, 90), laplacian(3, 18, 0), swirl(70, 1)})
    expect_about_the_iterations_of_one(shuffled_matrix(a), chosen);
}

TEST_P(SharedMatrices, ASmallOneIsGatheredForItsPreconditioner) {
  test_hooks::most_gathered = 0;
  for (const Index side : {3, 30})
    expect_about_the_iterations_of_one(shuffled_matrix(laplacian(2, side)), options());
}

TEST_P(SharedMatrices, RegionsAreThoseOfOneRank) {
  // Three sealed chains and a held one are interleaved, and the last row is empty.
  Entries entries{{3, 3, 1}};
  for (Index row = 4; row < 400; ++row) connect(entries, row, row - 4, 1 + row % 3);
  const SparseMatrix a = square(401, entries);
  const Vector b = random_vector(a.rows);
  const SharedAnswer alone = solve_alone(arrays_of(a), b, options());
  for (const int ranks : {2, 5}) {
    const SharedAnswer shared = solve_in_rows(a, ranks, b, options());
    EXPECT_EQ(shared.sealed_regions, 4);
    EXPECT_LT(relative_difference(shared.x, alone.x), 1e-7);
    EXPECT_TRUE(
        mentions(shared.explanation, {alone.explanation.substr(alone.explanation.find("b was projected"))}));
  }
}

TEST_P(SharedMatrices, NewValuesAreTakenInEveryWay) {
  const Vector b = random_vector(900);
  on_thread_ranks(4, [&](const graphsolve_ranks& ranks) {
    const RowPart first(random_lattice(30, 1), ranks);
    // An Array cannot be empty, as one rank's part is.
    const auto or_one = [](const Vector& given) { return given.empty() ? Vector(1) : given; };
    Array storage(device(), or_one(first.values));
    const std::span<const double> values(storage.data(), first.values.size());
    Solver solver(ranks, CsrArrays{first.rows, first.offsets, first.columns, values}, options());
    for (unsigned seed = 2; seed < 6; ++seed) {
      const SparseMatrix a = random_lattice(30, seed);
      storage.upload(or_one(RowPart(a, ranks).values));
      if (seed == 2) {
        solver.enqueue_update();
      } else {
        solver.update_values(values, static_cast<Reuse>(seed - 3));
      }
      Vector x(first.rows);
      EXPECT_EQ(name_of(solver.solve(first.of(b), x).status), "converged");
      EXPECT_LT(max_difference(x, first.of(solve_alone(arrays_of(a), b, options()).x)), 1e-8);
    }
  });
}

TEST_P(SharedMatrices, AllRanksFallBackTogether) {
  Entries entries = entries_of(laplacian(2, 12));
  for (Index row = 0; row < 144; ++row) entries.push_back({row, row, -1.3});
  const SparseMatrix a = square(144, entries);
  const Vector b = random_vector(a.rows);
  on_thread_ranks(3, [&](const graphsolve_ranks& ranks) {
    const RowPart part(a, ranks);
    Solver solver(ranks, part.arrays(), options());
    Vector x(part.rows);
    EXPECT_TRUE(is_success(solver.solve(part.of(b), x).status));
    EXPECT_TRUE(mentions(solver.choice(), {"gmres", "indefinite"}));
    EXPECT_LT(max_difference(x, part.of(solve_dense(to_dense(a), b))), 1e-7);
  });
}

}  // namespace

}  // namespace graphsolve::testing
