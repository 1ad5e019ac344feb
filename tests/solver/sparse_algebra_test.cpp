#include "solver/linalg/sparse_algebra.hpp"

#include <numeric>

#include "solver/linalg/long_rows.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/matrices.hpp"

namespace graphsolve::testing {
namespace {

class SparseAlgebra : public ExecutorTest {
 protected:
  DeviceCsr there(const SparseMatrix& a) {
    return {a.rows, a.column_count, upload(a.offsets), upload(a.columns), upload(a.values)};
  }

  static void expect_equal(const DeviceCsr& found, const SparseMatrix& expected) {
    EXPECT_TRUE(std::ranges::equal(found.offsets.download(), expected.offsets));
    EXPECT_TRUE(found.columns.download() == expected.columns);
  }
};
GS_ON_EVERY_EXECUTOR(SparseAlgebra);

TEST_P(SparseAlgebra, CountsBecomeOffsetsAtEverySize) {
  for (const Index size : {1, 2, 16, 17, 32, 33, 512, 513, 1024, 1025, 40'000, 512 * 512 + 1}) {
    std::vector<Index> counts(size);
    for (Index n = 0; n < size; ++n) counts[n] = (7 * n + 3) % 5;
    const Buffer<Index> offsets = upload(counts);
    std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0);
    EXPECT_EQ(counts_to_offsets(executor(), offsets.view()), counts.back());
    EXPECT_TRUE(offsets.download() == counts) << size;
  }
  EXPECT_EQ(counts_to_offsets(executor(), upload(std::vector<Index>(101, 1 << 30)).view()), Count{100} << 30);
}

// The later shapes overflow a group's fast memory, and the last has rows worth cutting. Small whole values make
// every sum exact.
TEST_P(SparseAlgebra, ProductsEqualDenseOnes) {
  for (const auto& [rows, inner, columns, left, right] : {std::array{1, 1, 1, 9, 9},
                                                          {300, 200, 100, 2, 2},
                                                          {60, 90, 40, 20, 5},
                                                          {20, 300, 2000, 60, 2},
                                                          {9, 50, 3000, 20, 90},
                                                          {4, 30, 70'000, 20, 90},
                                                          {3, 30, 40'000, 20, 90},
                                                          {5, 900, 60, 500, 3}}) {
    const SparseMatrix a = random_sparse(rows, inner, left, 1);
    const SparseMatrix b = random_sparse(inner, columns, right, 2);
    const SparseMatrix expected = to_sparse(product(to_dense(a), to_dense(b)));
    const DeviceCsr a_there = there(a);
    const DeviceCsr b_there = there(b);
    const DeviceCsr pattern = product_pattern(executor(), a_there.view(), b_there.view());
    expect_equal(pattern, expected);
    const Buffer<double> values(executor(), pattern.columns.size());
    run_now(executor(), [&](Recorder& rec) {
      record_product(rec, a_there.view(), b_there.view(), pattern.view(), values.data());
    });
    EXPECT_TRUE(values.download() == expected.values) << rows;
    EXPECT_FALSE(try_product_pattern(executor(), a_there.view(), b_there.view(), expected.nonzeros() - 1));

    SplitProduct split;
    const Index longest = find_longest_row(executor(), a_there.view());
    expect_equal(
        split.try_plan(executor(), a_there.view(), longest, b_there.view(), 1 << 20).value_or(DeviceCsr()),
        expected);
    const Buffer<double> joined(executor(), pattern.columns.size());
    run_now(executor(), [&](Recorder& rec) {
      split.record(rec, a_there.view(), b_there.view(), pattern.view(), joined.data());
    });
    EXPECT_TRUE(joined.download() == expected.values) << rows;
  }
}

TEST_P(SparseAlgebra, TransposesAreSorted) {
  for (const auto& [rows, columns] : {std::pair(200, 300), {3000, 5}}) {
    const SparseMatrix a = random_sparse(rows, columns, 3, 4);
    Entries mirrored = entries_of(a);
    for (MatrixEntry& entry : mirrored) std::swap(entry.row, entry.column);
    const SparseMatrix expected = matrix_from_entries(a.column_count, a.rows, mirrored);
    const DeviceCsr a_there = there(a);
    DeviceCsr pattern = transposed_pattern(executor(), a_there.view());
    sort_rows(executor(), pattern);
    expect_equal(pattern, expected);
    const Buffer<double> values(executor(), a.nonzeros());
    run_now(executor(),
            [&](Recorder& rec) { record_transpose(rec, a_there.view(), pattern.view(), values.data()); });
    EXPECT_TRUE(values.download() == expected.values);
  }
}

}  // namespace
}  // namespace graphsolve::testing
