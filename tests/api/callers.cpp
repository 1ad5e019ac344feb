#include "tests/api/callers.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>

namespace graphsolve::testing {
namespace {

constexpr const char* strict_replay = "GRAPHSOLVE_STRICT_REPLAY";

double value_at(const Coefficient& coefficient, Index index) {
  return coefficient.is_array ? coefficient.values.data[index] : coefficient.constant;
}

void add_faces(const GridMatrix& grid, int axis, Index stride, Entries& entries, Vector& wall_terms) {
  const Coefficient& k = grid.diffusion_by_axis.empty() ? grid.diffusion : grid.diffusion_by_axis[axis];
  const auto count = static_cast<Index>(grid.cells[axis]);
  const double h = (grid.upper.at(axis) - grid.lower.at(axis)) / count;
  for (Index cell = 0; cell < std::ssize(wall_terms); ++cell) {
    const Index place = cell / stride % count;
    for (const int side : {0, 1}) {
      const Boundary& wall = grid.boundary.at(2 * axis + side);
      if (place == side * (count - 1) && !wall.is_periodic) {
        const double to_face = 2 * value_at(k, cell) / h;
        const double weight = to_face / (wall.a + wall.b * to_face) / h;
        entries.push_back({cell, cell, weight * wall.a});
        wall_terms[cell] += weight * value_at(wall.value, cell % stride + cell / (stride * count) * stride);
      } else if (side == 1) {
        const Index next = place + 1 < count ? cell + stride : cell - place * stride;
        connect(entries, cell, next, 2 / (1 / value_at(k, cell) + 1 / value_at(k, next)) / (h * h));
      }
    }
  }
}

}  // namespace

Floats narrowed(const Vector& values) { return {values.begin(), values.end()}; }

Vector widened(const Floats& values) { return {values.begin(), values.end()}; }

Vector scaled(Vector values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

double dot_product(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double relative_difference(const Vector& values, const Vector& reference) {
  long double difference = 0;
  long double size = 0;
  for (std::size_t n = 0; n < reference.size(); ++n) {
    const long double expected = reference[n];
    difference += (values.at(n) - expected) * (values.at(n) - expected);
    size += expected * expected;
  }
  return static_cast<double>(std::sqrt(difference / size));
}

Vector positive_vector(Count count, unsigned seed, double size) {
  Vector values = random_vector(count, seed);
  for (double& value : values) value = size * (1 + value);
  return values;
}

Vector in_ghosts(const Vector& inside, Count nx, double ghost) {
  Vector padded((nx + 2) * (std::ssize(inside) / nx + 2), ghost);
  for (Count n = 0; n < std::ssize(inside); ++n) padded[(n / nx + 1) * (nx + 2) + n % nx + 1] = inside[n];
  return padded;
}

SparseMatrix random_lattice(Index side, unsigned seed, double size, double wall) {
  const Vector weights = positive_vector(Count{2} * side * side, seed, size);
  return laplacian(2, side, wall, [&](Index point, int axis) { return weights[2 * point + axis]; });
}

CsrArrays arrays_of(const SparseMatrix& a, const LastingArray& values) {
  return {a.rows, a.offsets, a.columns, values};
}

Count diagonal_entry(const SparseMatrix& a, Index row) {
  return std::find(a.columns.begin() + a.offsets[row], a.columns.end(), row) - a.columns.begin();
}

AssembledGrid::AssembledGrid(const GridMatrix& grid)
    : wall_terms(std::accumulate(grid.cells.begin(), grid.cells.end(), Count{1}, std::multiplies())) {
  Entries entries;
  for (Index cell = 0; cell < std::ssize(wall_terms); ++cell)
    entries.push_back({cell, cell, value_at(grid.reaction, cell)});
  Index stride = 1;
  for (int axis = 0; axis < std::ssize(grid.cells); ++axis) {
    add_faces(grid, axis, stride, entries, wall_terms);
    stride *= static_cast<Index>(grid.cells[axis]);
  }
  a = square(std::ssize(wall_terms), entries);
}

Vector AssembledGrid::whole(Vector b) const {
  std::ranges::transform(b, wall_terms, b.begin(), std::plus());
  return b;
}

GridOnDevice::GridOnDevice(const Device& device, GridMatrix on_host, Memory memory)
    : matrix_(std::move(on_host)) {
  const auto move_over = [&](Coefficient& coefficient) {
    if (!coefficient.is_array) return;
    coefficient =
        copies_.emplace_back(coefficient.values.data, Array(device, coefficient.values.size, memory)).second;
  };
  move_over(matrix_.diffusion);
  move_over(matrix_.reaction);
  for (Coefficient& along_axis : matrix_.diffusion_by_axis) move_over(along_axis);
  for (Boundary& wall : matrix_.boundary) move_over(wall.value);
  upload();
}

void GridOnDevice::upload() {
  for (auto& [on_host, copy] : copies_) copy.upload(Vector(on_host, on_host + copy.size()));
}

FloatArray::FloatArray(const Device& device, const Floats& values)
    : size_(std::ssize(values)), pairs_(device, (size_ + 1) / 2) {
  upload(values);
}

void FloatArray::upload(const Floats& values) {
  ASSERT_EQ(std::ssize(values), size_);
  Vector pairs(pairs_.size());
  std::memcpy(pairs.data(), values.data(), values.size() * sizeof(float));
  pairs_.upload(pairs);
}

Floats FloatArray::download() const {
  Floats values(size_);
  std::memcpy(values.data(), pairs_.download().data(), values.size() * sizeof(float));
  return values;
}

CapturedStep::CapturedStep(Solver& solver, const Vector& b, bool from_zero)
    : solver_(solver),
      b_(solver.options().device, b),
      x_(solver.options().device, b_.size()),
      replay_(solver.options().device) {
  replay_.record([this, from_zero](StreamHandle stream) {
    solver_.enqueue_update(stream);
    solver_.enqueue(b_, x_, {.stream = stream, .start_from_zero = from_zero});
  });
}

SolveResult CapturedStep::run() {
  replay_.launch();
  return solver_.result();
}

Vector CapturedStep::solution() {
  const SolveResult result = run();
  EXPECT_TRUE(is_success(result.status)) << solver_.explain(result);
  return x_.download();
}

Vector preconditioned(Solver& solver, const Vector& r) {
  const Array in(solver.options().device, r);
  // What z held before must not matter.
  Array out(solver.options().device, Vector(r.size(), NAN));
  solver.precondition(in, out);
  return out.download();
}

Options with_pair(Options options, Method method, PreconditionerKind preconditioner) {
  options.method = method;
  options.preconditioner = preconditioner;
  return options;
}

StrictReplay::StrictReplay(bool is_strict) {
  if (const char* value = std::getenv(strict_replay)) before_ = value;
  is_strict ? setenv(strict_replay, "1", 1) : unsetenv(strict_replay);
}

StrictReplay::~StrictReplay() {
  before_ ? setenv(strict_replay, before_->c_str(), 1) : unsetenv(strict_replay);
}

}  // namespace graphsolve::testing
