#include <fmt/format.h>

#include <random>

#include "tests/api/singular_cases.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/pairs.hpp"

namespace graphsolve::testing {
namespace {

SparseMatrix sealed_room(Index side, unsigned seed) { return random_lattice(side, seed, 1, 0); }
Vector balanced(Count size, unsigned seed) { return without_mean(random_vector(size, seed)); }

Vector times(const SparseMatrix& a, const Vector& x) {
  Vector y(x.size());
  for (const auto& [row, column, value] : entries_of(a)) y[row] += value * x[column];
  return y;
}

/// The lattice with the links of some points set to zero, in the same pattern.
SparseMatrix with_links_cut(SparseMatrix a, const std::function<bool(Index, Index)>& is_cut) {
  for (Index row = 0; row < a.rows; ++row) {
    const Index diagonal = a.view().find(row, row);
    double others = 0;
    for (Index n = a.offsets[row]; n < a.offsets[row + 1]; ++n) {
      if (n != diagonal && is_cut(row, a.columns[n])) a.values[n] = 0;
      others += n != diagonal ? a.values[n] : 0;
    }
    a.values[diagonal] = -others;
  }
  return a;
}

class Singular : public EmbeddingTest {
 protected:
  static Options usual() { return {.device = device(), .mode = run_options().mode}; }
};
GS_ON_EVERY_EXECUTOR(Singular);

TEST_P(Singular, RoomsBesideHeldOnesEmptyRowsAndIdentityRows) {
  PartedSystem system;
  for (unsigned room = 0; room < 4; ++room) system.add(sealed_room(11, room), random_vector(121, room), true);
  system.add(random_lattice(9, 5), random_vector(81, 5), false);
  system.add_empty_row();
  system.add(square(1, {{0, 0, 1}}), {3}, false);
  system.add(sealed_room(2, 6), {1, 2, 3, 4}, true);
  system.shuffle(1);
  const SparseMatrix a = system.matrix();
  for (Options pair : every_pair(options(), false)) {
    pair.check_every = 16;
    Solver solver(arrays_of(a), pair);
    const Solved found = solved(solver, system.b, Vector(system.b.size(), 7));
    SCOPED_TRACE(solver.choice() + found.remarks);
    EXPECT_EQ(name_of(found.status), "converged");
    EXPECT_LT(error_in(found.x, system.x), 1e-8);
    EXPECT_EQ(solver.sealed_regions(), 6);
    EXPECT_TRUE(found.says("each sealed region, of which there are 6"));
  }
}

TEST_P(Singular, ManyRoomsTakeTheIterationsOfARegularMatrix) {
  const auto room_of = [](Index point) { return point / 96 / 12 * 8 + point % 96 / 12; };
  const SparseMatrix rooms =
      with_links_cut(sealed_room(96, 1), [&](Index i, Index j) { return room_of(i) != room_of(j); });
  const SparseMatrix regular = random_lattice(96, 1);
  const Vector b = random_vector(rooms.rows);
  Solver reference(arrays_of(regular), usual());
  Solver solver(arrays_of(rooms), usual());
  const Solved found = solved(solver, b);
  EXPECT_EQ(name_of(found.status), "converged");
  EXPECT_TRUE(solver.choice().starts_with("cg with amg"));
  EXPECT_LE(found.iterations, solved(reference, b).iterations + 1);
  Vector b_means(64);
  Vector x_means(64);
  for (Index point = 0; point < rooms.rows; ++point) {
    b_means[room_of(point)] += b[point] / 144;
    x_means[room_of(point)] += found.x[point] / 144;
  }
  Vector projected = b;
  for (Index point = 0; point < rooms.rows; ++point) projected[point] -= b_means[room_of(point)];
  EXPECT_LE(relative_residual(rooms, projected, found.x), 1e-8);
  EXPECT_LT(max_difference(x_means, Vector(64)), 1e-13);
}

TEST_P(Singular, ASourceInAnEmptyRowIsNamed) {
  PartedSystem system;
  system.add(random_lattice(12, 1), random_vector(144), false);
  for (const double source : {0.0, 1e-3, 1e-4}) system.add_empty_row(source);
  const SparseMatrix a = system.matrix();
  Solver solver(arrays_of(a), usual());
  const Solved found = solved(solver, system.b);
  EXPECT_LT(error_in(found.x, system.x), 1e-7);
  EXPECT_TRUE(found.says("row 146, counting from 1, which is empty")) << found.remarks;
  EXPECT_NEAR(found.projected_out, std::hypot(1e-3, 1e-4) / std::sqrt(dot_product(system.b, system.b)), 1e-12);

  Options with_amg = with_pair(usual(), Method::cg, PreconditionerKind::amg);
  EXPECT_TRUE(refuses([&] { const Solver off(arrays_of(a, NullSpace::none), with_amg); }, {"zero in row 145"}));
}

TEST_P(Singular, AnEmptyRowHoldsTheRowsThatPointToIt) {
  SparseMatrix a = sealed_room(12, 1);
  std::fill(a.values.begin() + a.offsets[40], a.values.begin() + a.offsets[41], 0.0);
  Dense held = to_dense(a);
  held[40][40] = 1;
  Vector b = random_vector(a.rows);
  b[40] = 0;
  Solver solver(arrays_of(a), usual());
  const Solved found = solved(solver, b);
  EXPECT_LT(error_in(found.x, solve_dense(held, b)), 1e-7);
  EXPECT_EQ(found.remarks, "");
}

TEST_P(Singular, RegionsComeAndGoInACapturedStep) {
  constexpr Index side = 24;
  const SparseMatrix open = sealed_room(side, 1);
  const auto with_solid = [&](const std::function<bool(Index, Index)>& is_solid) {
    return with_links_cut(
        open, [&](Index i, Index j) { return is_solid(i % side, i / side) || is_solid(j % side, j / side); });
  };
  const SparseMatrix block = with_solid([](Index x, Index y) { return x > 4 && x < 10 && y > 4 && y < 10; });
  const SparseMatrix wall = with_solid([](Index x, Index /*y*/) { return x == 15; });
  const Vector b = random_vector(open.rows);
  Array values(device(), open.values);
  Solver solver(CsrArrays{open.rows, open.offsets, open.columns, values.data()}, options());
  CapturedStep step(solver, b);
  for (const auto& [next, regions] : {std::pair(&block, 26), {&wall, 26}, {&open, 1}, {&block, 26}}) {
    values.upload(next->values);
    const Vector x = step.solution();
    Solver fresh(arrays_of(*next), options());
    EXPECT_LT(error_in(x, solution_of(fresh, b)), 1e-8);
    EXPECT_EQ(solver.sealed_regions(), regions);
  }
  EXPECT_LE(step.graph_counts().instantiations, 1);
}

TEST_P(Singular, UpdateValuesCanEmptyRowsAndMakeRoomForRegions) {
  const SparseMatrix open = sealed_room(100, 1);
  const SparseMatrix holed = with_links_cut(open, [](Index i, Index j) { return i == 5050 || j == 5050; });
  const SparseMatrix pairs = with_links_cut(open, [](Index i, Index j) { return i / 2 != j / 2; });
  const Vector b = random_vector(open.rows);
  Solver solver(arrays_of(open), usual());
  solver.update_values(holed.values);
  const Solved found = solved(solver, b);
  EXPECT_EQ(name_of(found.status), "converged");
  EXPECT_LE(found.iterations, 15);
  EXPECT_EQ(found.x[5050], 0);

  solver.update_values(pairs.values);
  const Vector x = solution_of(solver, b);
  EXPECT_EQ(solver.sealed_regions(), 5000);
  for (const Index n : {0, 4242, 9998}) EXPECT_NEAR(x[n], (b[n] - b[n + 1]) / 4 / pairs.view().at(n, n), 1e-7);
}

TEST_P(Singular, AScatteredMatrixKeepsItsRegionsWhenReordered) {
  constexpr Index side = 320;
  const SparseMatrix halves = with_links_cut(sealed_room(side, 1), [](Index i, Index j) {
    return (i < side * side / 2) != (j < side * side / 2) || i == 7 || j == 7;
  });
  const SparseMatrix a = shuffled_matrix(with_scaled_rows(halves, positive_vector(halves.rows, 2)));
  Vector b = times(a, random_vector(a.rows));
  const Vector in_range = b;
  Index empty = nowhere;
  for (Index row = 0; row < a.rows; ++row) {
    if (a.view().at(row, row) == 0) empty = row;
    b[row] += row == empty ? 5 : 1e-3;
  }
  Solver solver(arrays_of(a), usual());
  const Solved found = solved(solver, b);
  EXPECT_EQ(name_of(found.status), "converged");
  EXPECT_LE(relative_residual(a, in_range, found.x), 1.01e-8);
  EXPECT_TRUE(found.says(fmt::format("row {},", empty + 1))) << found.remarks;
}

TEST_P(Singular, ColumnsThatDoNotCancelGetTheirLeftNullVector) {
  Vector volumes = positive_vector(400, 3);
  for (std::size_t n = 0; n < volumes.size(); ++n) volumes[n] *= std::pow(1.3, static_cast<double>(n % 20));
  const SparseMatrix per_volume = with_scaled_rows(sealed_room(20, 1), volumes);
  for (const SparseMatrix& part :
       {per_volume, with_flow(sealed_room(20, 1), 2, 1), with_flow(per_volume, 1, 2)}) {
    PartedSystem system;
    system.add(part, random_vector(400), true);
    system.add(sealed_room(5, 2), balanced(25, 2), true);
    const SparseMatrix a = system.matrix();
    Solver solver(arrays_of(a), usual());
    const Solved found = solved(solver, system.b);
    SCOPED_TRACE(found.remarks);
    EXPECT_EQ(name_of(found.status), "converged");
    EXPECT_LE(found.iterations, 20);
    EXPECT_LT(error_in(found.x, system.x), 1e-6);
    EXPECT_TRUE(found.says("left null vector") && found.says("region of row 1,"));
    // A b that can be solved for is left whole.
    EXPECT_EQ(solved(solver, times(a, system.x)).remarks, "");
  }
}

TEST_P(Singular, WeightsOutlastNewValuesOrAreSaidToBeLacking) {
  const Vector volumes = positive_vector(144, 3);
  const Vector b = random_vector(144);
  const auto answer = [&](const SparseMatrix& a) {
    PartedSystem system;
    system.add(a, b, true);
    return system.x;
  };
  const SparseMatrix first = with_scaled_rows(sealed_room(12, 1), volumes);
  const SparseMatrix same_cells = with_scaled_rows(sealed_room(12, 2), volumes);
  const SparseMatrix other_cells = with_scaled_rows(sealed_room(12, 2), positive_vector(144, 4));
  Array values(device(), first.values);
  Options few = options();
  few.max_iterations = 100;
  Solver solver(CsrArrays{first.rows, first.offsets, first.columns, values.data()}, few);
  CapturedStep step(solver, b);
  values.upload(same_cells.values);
  EXPECT_LT(error_in(step.solution(), answer(same_cells)), 1e-8);

  values.upload(other_cells.values);
  const SolveResult stale = step.run();
  EXPECT_FALSE(is_success(stale.status));
  EXPECT_NE(solver.explain(stale).find("no left null vector"), std::string::npos);
  solver.update_values(values.data());
  EXPECT_LT(error_in(step.solution(), answer(other_cells)), 1e-8);
}

TEST_P(Singular, SavedDigitsAreWarnedOfAndTheRemedyWorks) {
  for (const int digits : {12, 9, 6, 4}) {
    PartedSystem system;
    system.add(random_lattice(8, 1), random_vector(64), false);
    for (unsigned room = 0; room < 2; ++room) system.add(sealed_room(14, room), random_vector(196, room), true);
    const SparseMatrix a = with_digits(system.matrix(), digits);
    Solver unaware(arrays_of(a), usual());
    const Solved guessed = solved(unaware, system.b);
    EXPECT_TRUE(guessed.says("null_space: constant") && guessed.says("row 65,")) << digits << guessed.remarks;

    Solver told(arrays_of(a, NullSpace::constant), usual());
    const Solved found = solved(told, system.b);
    SCOPED_TRACE(fmt::format("{} digits: {}", digits, found.remarks));
    EXPECT_LT(error_in(found.x, system.x), 1e-7 + std::pow(10.0, 4 - digits));
    EXPECT_EQ(name_of(found.status), digits >= 12  ? "converged"
                                     : digits >= 6 ? name_of(found.status)
                                                   : "stagnated");
    if (found.status != Status::rounding_limit) continue;
    EXPECT_LE(found.relative_residual, found.rounding_floor);
    EXPECT_TRUE(found.says("miss it by"));
  }
  const SparseMatrix held = with_digits(random_lattice(14, 1), 6);
  Solver solver(arrays_of(held), usual());
  EXPECT_EQ(solved(solver, random_vector(196)).remarks, "");
}

TEST_P(Singular, RoundingIsToldFromAReactionByTheDigits) {
  const auto with_reaction = [](double scale, const std::function<double(Index)>& reaction) {
    Entries entries = entries_of(with_scaled_rows(laplacian(2, 16, 0), Vector(256, scale)));
    for (Index row = 0; row < 256; ++row) entries.push_back({row, row, reaction(row)});
    return square(256, entries);
  };
  const Vector b = random_vector(256);
  Solver solver(arrays_of(with_reaction(1, [](Index row) { return 1e-3 * std::cos(row) + 3e-4; })), usual());
  EXPECT_EQ(solved(solver, b).remarks, "");
  for (const double scale : {1.0, 16384.0, 1638.4, 1.0 / 7}) {
    solver.update_values(with_reaction(scale, [=](Index /*row*/) { return scale * 0x1p-14; }).values);
    EXPECT_EQ(solved(solver, b).remarks, "") << scale;
  }
  // With so few distinct rows, all that miss zero do so on one side.
  solver.update_values(with_digits(with_reaction(1.0 / 7, [](Index /*row*/) { return 0; }), 8).values);
  EXPECT_TRUE(solved(solver, without_mean(b)).says("null_space: constant"));
}

TEST_P(Singular, ATinyReactionLosesNoPartOfB) {
  for (const double reaction : {1e-13, 5e-13, 1e-9}) {
    Entries entries = entries_of(laplacian(2, 24, 0));
    for (Index row = 0; row < 576; ++row) entries.push_back({row, row, reaction});
    const SparseMatrix a = square(576, entries);
    Solver solver(arrays_of(a), usual());
    const Solved found = solved(solver, Vector(576, 1));
    EXPECT_EQ(found.projected_out, 0);
    EXPECT_NEAR(found.x[100] * reaction, 1, 0.02) << found.remarks;
  }
}

PartedSystem random_parts(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned count) { return static_cast<unsigned>(random() % count); };
  const double decades = std::array{0, 0, 2, 6, 12}.at(below(5));
  const auto scale = [&] { return std::pow(10.0, decades * (below(101) / 100.0 - 0.5)); };
  const unsigned shapes = 1 + below(3);
  const double sign = below(4) == 0 ? -1 : 1;
  PartedSystem system;
  for (unsigned part = 0, parts = 1 + below(25); part < parts; ++part) {
    const unsigned kind = below(8);
    if (kind == 0) {
      system.add_empty_row(below(2) * 1e-3);
      continue;
    }
    const auto side = static_cast<Index>(kind == 1 ? 1 : 2 + below(9));
    const double size = scale();
    SparseMatrix a = random_lattice(side, below(1000), size, kind <= 2 ? size : 0);
    const unsigned shape = below(shapes);
    if (shape > 0) a = with_scaled_rows(a, positive_vector(a.rows, below(1000)));
    if (shape > 1) a = with_flow(a, 1, below(1000));
    a = with_scaled_rows(a, Vector(a.rows, sign));
    Vector b = times(a, random_vector(a.rows, below(1000)));
    const double imbalance = size * std::array{0.0, 1e-9, 1e-4, 1.0, 100.0}.at(below(5));
    for (double& value : b) value += imbalance;
    system.add(a, b, kind > 2);
  }
  system.shuffle(seed);
  return system;
}

TEST_P(Singular, RandomPartsScalesAndImbalances) {
  const char* wanted = std::getenv("GRAPHSOLVE_TEST_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  const unsigned seeds = wanted != nullptr ? std::stoul(wanted) : 60;
  unsigned clean = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const PartedSystem system = random_parts(seed);
    const SparseMatrix a = system.matrix();
    Solver solver(arrays_of(a), usual());
    const Solved found = solved(solver, system.b);
    SCOPED_TRACE(fmt::format("seed {}: {}: {}", seed, solver.choice(), found.remarks));
    EXPECT_EQ(solver.sealed_regions(), system.sealed_regions);
    if (!is_success(found.status) || found.says("scales")) continue;
    ++clean;
    EXPECT_LT(error_in(found.x, system.x), 1e-3);
  }
  EXPECT_GE(clean, seeds * 9 / 10);
}

}  // namespace
}  // namespace graphsolve::testing
