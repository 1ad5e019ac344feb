#include "tests/support/embedding.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

using CsrInput = EmbeddingTest;
GS_ON_EVERY_EXECUTOR(CsrInput);

const SmallSystem small;

TEST_P(CsrInput, EveryIndexFormGivesTheSameAnswer) {
  // Unsorted, and with two diagonal entries split in two.
  const std::vector<long> offsets{1, 4, 8, 10};
  const std::vector<std::size_t> columns{2, 1, 1, 3, 2, 1, 2, 3, 2};
  const Vector values{-1, 0.5, 1.5, -1, 5, -1, -3, 2, -1};
  const std::vector<int> narrow(columns.begin(), columns.end());
  const Buffer<long> offsets_there = upload(offsets);
  const Buffer<int> narrow_there = upload(narrow);
  const Array managed(device(), values, Memory::managed);
  for (const CsrArrays& a :
       {small.arrays(), CsrArrays{3, offsets, columns, values, 1}, CsrArrays{3, offsets, narrow, managed, 1},
        CsrArrays{3, offsets_there.data(), narrow_there.data(), values, 1}}) {
    Solver solver(a, options());
    EXPECT_LE(max_difference(solution_of(solver, small.b), {1, 2, 3}), 1e-12);
  }
}

TEST_P(CsrInput, DeviceArraysAreUsedInPlaceAndHostArraysAreCopied) {
  const Buffer<int> offsets = upload(small.offsets);
  const Buffer<int> columns = upload(small.columns);
  Array values(device(), small.values);
  // AMG would keep room for `enqueue_update` in the first solver alone.
  Options jacobi = options();
  jacobi.preconditioner = PreconditionerKind::jacobi;
  Solver in_place(CsrArrays{3, offsets.data(), columns.data(), values}, jacobi);
  Solver copied(SmallSystem().arrays(), jacobi);
  EXPECT_EQ(copied.memory_bytes() - in_place.memory_bytes(),
            GetParam().gpu ? 11 * sizeof(int) + 7 * sizeof(double) : 0);
  EXPECT_EQ(solution_of(in_place, small.b), solution_of(copied, small.b));

  values.upload({4, -2, -2, 4, -2, -2, 4});
  in_place.update_values(values);
  EXPECT_LE(max_difference(solution_of(in_place, small.b), {0.5, 1, 1.5}), 1e-12);
  in_place.update_values(small.values);
  EXPECT_LE(max_difference(solution_of(in_place, small.b), {1, 2, 3}), 1e-12);
  EXPECT_EQ(values.download().front(), 4);
}

TEST_P(CsrInput, NewValuesAndOtherBuffersPatchTheGraph) {
  Solver solver(small.arrays(), options());
  const Array b(device(), small.b);
  Array first(device(), 3);
  Array second(device(), 3);
  ASSERT_TRUE(is_success(solver.solve(b, first).status));
  const GraphCounts before = solver.graph_counts();
  solver.update_values(Vector{4, -2, -2, 4, -2, -2, 4});
  ASSERT_TRUE(is_success(solver.solve(b, second).status));
  EXPECT_LE(max_difference(first.download(), {1, 2, 3}), 1e-12);
  EXPECT_LE(max_difference(second.download(), {0.5, 1, 1.5}), 1e-12);
  EXPECT_EQ(solver.graph_counts().instantiations, before.instantiations);
  EXPECT_EQ(solver.graph_counts().updates > 0, uses_graphs());
}

TEST_P(CsrInput, AConstantNullSpaceIsFoundAndFollowsTheValues) {
  Solver solver(small.arrays(), options());
  solver.update_values(Vector{1, -1, -1, 2, -1, -1, 1});
  Vector x(3);
  const SolveResult result = solver.solve(Vector{0, 1, 2}, x);
  EXPECT_LE(max_difference(x, {-1, 0, 1}), 1e-12);
  EXPECT_NEAR(result.projected_out, std::sqrt(3.0 / 5), 1e-14);
  // The rows sum to zero, but the columns do not. The left null vector is (3, 1, 1), so b loses 3/5 in each
  // row.
  solver.update_values(Vector{1, -1, -3, 4, -1, -1, 1});
  EXPECT_GT(solver.solve(Vector{0, 1, 2}, x).projected_out, 0.5);
  EXPECT_LE(max_difference(x, {-13.0 / 15, -4.0 / 15, 17.0 / 15}), 1e-10);
}

TEST_P(CsrInput, BadArraysNameTheRowAndChangeNothing) {
  Options with_amg = options();
  with_amg.preconditioner = PreconditionerKind::amg;
  Solver solver(small.arrays(), with_amg);
  using Indices = std::vector<long>;
  const auto refused = [&](const Indices& offsets, const Indices& columns, const Vector& values, int base,
                           const std::string& cause) {
    return refuses([&] { solver.update(CsrArrays{std::ssize(offsets) - 1, offsets, columns, values, base}); },
                   {cause});
  };
  const Indices offsets{0, 2, 5, 7};
  const Indices columns{0, 1, 0, 1, 2, 1, 2};
  EXPECT_TRUE(refused(offsets, {0, 1, 0, 3, 2, 1, 2}, small.values, 0,
                      "row 1 has column 3; rows and columns run from 0 to 2"));
  EXPECT_TRUE(refused({1, 3, 6, 8}, {1, 2, 1, 2, 3, 0, 3}, small.values, 1, "row 3 has column 0"));
  EXPECT_TRUE(
      refused(offsets, {0, 1, 0, 1, 2, 1, (1L << 32) + 2}, small.values, 0, "row 2 has column 4294967298"));
  EXPECT_TRUE(refused({0, 5, 2, 7}, columns, small.values, 0, "row 1 runs from offset 5 to 2"));
  EXPECT_TRUE(refused({1, 3, 6, 8}, columns, small.values, 0, "row 0 starts at offset 1"));
  EXPECT_TRUE(refused({0, 2, 5, 9}, columns, small.values, 0, "columns has 7 entries, but 9 are needed"));
  EXPECT_TRUE(refused({0}, {}, {}, 0, "0 rows"));
  EXPECT_TRUE(refused(offsets, columns, {2, -1, -1, 0, -1, -1, 2}, 0, "zero in row 2 (counting from 1)"));
  EXPECT_TRUE(refuses([&] { solver.update(CsrArrays{3, offsets, columns}); }, {"values is null"}));
  EXPECT_TRUE(refuses([&] { solver.update_values(Vector{2, -1, -1, 2, NAN, -1, 2}); },
                      {"row 1 has the value nan in column 2"}));
  EXPECT_LE(max_difference(solution_of(solver, small.b), {1, 2, 3}), 1e-12);
}

}  // namespace
}  // namespace graphsolve::testing
