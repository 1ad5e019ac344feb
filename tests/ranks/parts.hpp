#pragma once

#include "tests/api/rough_reference.hpp"
#include "tests/ranks/thread_ranks.hpp"
#include "tests/support/embedding.hpp"

namespace graphsolve::testing {

// Cuts whole problems into the parts that ranks give, and puts their answers together.

using Cells = std::vector<std::int64_t>;

/// Cuts at random places, again and again, so the boxes do not line up. Some may be thin or empty.
std::vector<Box> random_boxes(const Cells& cells, int count, unsigned seed);

/// The box's part of a dense array over so many cells, by strides.
template <class T>
ArrayRef<T> part_of(T* whole, const Cells& cells, const Cells& first) {
  Strides strides{};
  std::int64_t stride = 1;
  for (std::size_t axis = 0; axis < cells.size(); stride *= cells[axis++]) {
    strides.at(axis) = stride;
    whole += std::min(first[axis], cells[axis] - 1) * stride;
  }
  return {whole, strides};
}

/// A box's part of a whole vector, as a dense array on a device, which a rank uses in place.
class DensePart {
 public:
  DensePart(const Device& device, const Vector& whole, const Cells& cells, const Box& box);

  double* data() { return array_.data(); }
  void copy_to(Vector& whole) const;

 private:
  std::vector<std::int64_t> places_;
  Array array_;
};

/// The grid's arrays must be dense doubles.
GridMatrix part_of(GridMatrix whole, const Box& box);

/// Consecutive rows of a matrix, with 64-bit columns.
struct RowPart {
  /// The rows are cut at random between blocks, and one rank in four has none.
  RowPart(const SparseMatrix& whole, const graphsolve_ranks& ranks, unsigned seed = 0, Count block = 1);

  CsrArrays arrays() const { return {rows, offsets, columns, values}; }
  Vector of(const Vector& whole) const { return {whole.begin() + first, whole.begin() + first + rows}; }

  Count first, rows;
  std::vector<int> offsets;
  std::vector<std::int64_t> columns;
  Vector values;
};

struct SharedAnswer {
  Vector x;
  SolveResult result;
  Count sealed_regions = 0;
  std::string explanation{};
};

/// From zero. Every rank must report the same. Two ranks in three give dense arrays on their device.
SharedAnswer solve_in_boxes(const GridMatrix& a, const std::vector<Box>& boxes, const Vector& b,
                            const Options& options);
SharedAnswer solve_in_rows(const SparseMatrix& a, int count, const Vector& b, const Options& options,
                           unsigned seed = 0);

template <class Matrix>
SharedAnswer solve_alone(const Matrix& a, const Vector& b, const Options& options) {
  Solver solver(a, options);
  SharedAnswer answer{Vector(b.size()), {}};
  answer.result = solver.solve(b, answer.x);
  answer.sealed_regions = solver.sealed_regions();
  answer.explanation = solver.explain(answer.result);
  return answer;
}

/// Ranks are threads. Those on a GPU share it, and so pass their messages through the host in every mode.
class RanksTest : public EmbeddingTest {
 protected:
  void SetUp() override;
  void TearDown() override;
  static Options options();
};

std::vector<Backend> backends_for_ranks();

#define GS_ON_RANKS(Suite)                                                                            \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::ValuesIn(graphsolve::testing::backends_for_ranks()), \
                           [](const auto& test) { return test.param.name; })

}  // namespace graphsolve::testing
