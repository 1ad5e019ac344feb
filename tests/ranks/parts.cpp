#include "tests/ranks/parts.hpp"

#include <cstdlib>
#include <random>

#include "graphs/core/test_hooks.hpp"

namespace graphsolve::testing {
namespace {

std::vector<std::int64_t> places_of(const Cells& cells, const Box& box) {
  std::vector<std::int64_t> places{0};
  for (std::size_t axis = cells.size(); axis-- > 0;) {
    std::vector<std::int64_t> finer;
    for (const std::int64_t place : places) {
      for (std::int64_t n = 0; n < box.cells[axis]; ++n)
        finer.push_back(place * cells[axis] + box.first[axis] + n);
    }
    places = std::move(finer);
  }
  return places;
}

/// An Array cannot be empty.
Vector picked(const Vector& whole, const std::vector<std::int64_t>& places) {
  Vector values(std::max<std::size_t>(places.size(), 1));
  std::ranges::transform(places, values.begin(), [&](std::int64_t place) { return whole[place]; });
  return values;
}

/// Keeps rank 0's report, and compares the others' with it.
class Reports {
 public:
  explicit Reports(int count) : all_(count) {}

  void add(int rank, const Solver& solver, const SolveResult& result) {
    all_[rank] = {{}, result, solver.sealed_regions(), solver.explain(result)};
  }

  SharedAnswer with(Vector x) const {
    const auto figures = [](const SharedAnswer& of) {
      return std::tuple(name_of(of.result.status), of.result.iterations,
                        std::bit_cast<std::int64_t>(of.result.relative_residual), of.sealed_regions,
                        of.explanation);
    };
    for (const SharedAnswer& other : all_) EXPECT_EQ(figures(other), figures(all_.front()));
    SharedAnswer answer = all_.front();
    answer.x = std::move(x);
    return answer;
  }

 private:
  std::vector<SharedAnswer> all_;
};

}  // namespace

std::vector<Box> random_boxes(const Cells& cells, int count, unsigned seed) {
  std::mt19937 draw(seed);
  std::vector<Box> boxes{{Cells(cells.size()), cells}};
  while (std::ssize(boxes) < count) {
    Box& lower = boxes[draw() % boxes.size()];
    const std::size_t axis = draw() % cells.size();
    Box upper = lower;
    lower.cells[axis] = static_cast<std::int64_t>(draw() % (lower.cells[axis] + 1));
    upper.first[axis] += lower.cells[axis];
    upper.cells[axis] -= lower.cells[axis];
    boxes.push_back(upper);
  }
  std::ranges::shuffle(boxes, draw);
  return boxes;
}

GridMatrix part_of(GridMatrix whole, const Box& box) {
  const auto cut = [&](Coefficient& field, std::size_t axis = 0, std::int64_t more = 0) {
    Cells cells = whole.cells;
    Cells first = box.first;
    cells[axis] += more;
    if (more < 0) first[axis] = 0;
    if (field.is_array) field = Coefficient(part_of(field.values.data, cells, first));
  };
  for (Coefficient* field :
       {&whole.diffusion, &whole.reaction, &whole.solid, &whole.fixed.where, &whole.fixed.value})
    cut(*field);
  for (Coefficient& field : whole.diffusion_by_axis) cut(field);
  for (std::size_t axis = 0; axis < whole.face_diffusion.size(); ++axis)
    cut(whole.face_diffusion[axis], axis, 1);
  for (std::size_t side = 0; side < 2 * whole.cells.size(); ++side) {
    Boundary& wall = whole.boundary.at(side);
    for (Coefficient* field : {&wall.value, &wall.varying_a, &wall.varying_b})
      cut(*field, side / 2, 1 - whole.cells[side / 2]);
  }
  return whole;
}

DensePart::DensePart(const Device& device, const Vector& whole, const Cells& cells, const Box& box)
    : places_(places_of(cells, box)), array_(device, picked(whole, places_)) {}

void DensePart::copy_to(Vector& whole) const {
  const Vector values = array_.download();
  for (std::size_t n = 0; n < places_.size(); ++n) whole[places_[n]] = values[n];
}

RowPart::RowPart(const SparseMatrix& whole, const graphsolve_ranks& ranks, unsigned seed, Count block) {
  std::mt19937 draw(seed);
  std::vector<Count> weights{0};
  for (int rank = 0; rank < ranks.count; ++rank)
    weights.push_back(weights.back() + (rank % 4 == 2 ? 0 : 50 + static_cast<Count>(draw() % 100)));
  first = whole.rows / block * weights[ranks.rank] / weights.back() * block;
  rows = whole.rows / block * weights[ranks.rank + 1] / weights.back() * block - first;
  for (Count row = first; row <= first + rows; ++row)
    offsets.push_back(whole.offsets[row] - whole.offsets[first]);
  columns.assign(whole.columns.begin() + whole.offsets[first],
                 whole.columns.begin() + whole.offsets[first + rows]);
  values.assign(whole.values.begin() + whole.offsets[first],
                whole.values.begin() + whole.offsets[first + rows]);
}

SharedAnswer solve_in_boxes(const GridMatrix& a, const std::vector<Box>& boxes, const Vector& b,
                            const Options& options) {
  Vector x(b.size());
  Reports reports(static_cast<int>(boxes.size()));
  on_thread_ranks(static_cast<int>(boxes.size()), [&](const graphsolve_ranks& ranks) {
    const Box& box = boxes[ranks.rank];
    Solver solver(ranks, part_of(a, box), box, options);
    if (ranks.rank % 3 == 1) {
      reports.add(ranks.rank, solver,
                  solver.solve(part_of(b.data(), a.cells, box.first), part_of(x.data(), a.cells, box.first)));
      return;
    }
    DensePart own_b(options.device, b, a.cells, box);
    DensePart own_x(options.device, x, a.cells, box);
    reports.add(ranks.rank, solver, solver.solve(own_b.data(), own_x.data()));
    own_x.copy_to(x);
  });
  return reports.with(x);
}

SharedAnswer solve_in_rows(const SparseMatrix& a, int count, const Vector& b, const Options& options,
                           unsigned seed) {
  Vector x(b.size());
  Reports reports(count);
  on_thread_ranks(count, [&](const graphsolve_ranks& ranks) {
    const RowPart part(a, ranks, seed, options.amg.block_size);
    Options own = options;
    if (const auto& whole = options.amg.near_null) {
      Vector modes;
      for (auto mode = whole->begin(); mode != whole->end(); mode += a.rows)
        modes.insert(modes.end(), mode + part.first, mode + part.first + part.rows);
      own.amg.near_null = std::make_shared<const Vector>(modes);
    }
    Solver solver(ranks, part.arrays(), own);
    Vector own_x(part.rows);
    if (ranks.rank % 3 == 1 || part.rows == 0) {
      reports.add(ranks.rank, solver, solver.solve(part.of(b), own_x));
    } else {
      const Array own_b(options.device, part.of(b));
      Array on_device(options.device, own_x);
      reports.add(ranks.rank, solver, solver.solve(own_b, on_device));
      own_x = on_device.download();
    }
    std::ranges::copy(own_x, x.begin() + part.first);
  });
  return reports.with(x);
}

void RanksTest::SetUp() {
  // Small problems then have several shared levels.
  test_hooks::most_gathered = 16;
  test_hooks::overlap_on_cpus = GetParam().scrambled;
  // NCCL reads it once in a process.
  setenv("NCCL_GRAPH_MIXING_SUPPORT", "0", 1);
  EmbeddingTest::SetUp();
}

void RanksTest::TearDown() {
  test_hooks::most_gathered = 0;
  test_hooks::overlap_on_cpus = false;
  EmbeddingTest::TearDown();
}

Options RanksTest::options() {
  Options chosen = EmbeddingTest::options();
  if (!GetParam().gpu) chosen.device = Device::cpu(1);
  return chosen;
}

std::vector<Backend> backends_for_ranks() {
  std::vector<Backend> backends = all_backends();
  std::erase_if(backends, [](const Backend& backend) { return backend.run.mode != Mode::loop; });
  return backends;
}

}  // namespace graphsolve::testing
