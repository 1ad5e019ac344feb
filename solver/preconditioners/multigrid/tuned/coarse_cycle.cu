#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/multigrid/geometric_cycle.hpp"

// CoarseCycle on a GPU, with the same bits. A thread keeps one cell of the top level and one of a lower level
// in registers, rows and neighbours included, so that a step is a few loads from shared memory and a barrier.
namespace graphsolve {
namespace detail {
namespace {

/// Cells are numbered through all levels; the lower levels start at `team_threads`.
template <class Op>
struct ResidentCell {
  using T = typename Op::T;
  static constexpr int dimensions = Op::dimensions;

  /// The level is −1 in a thread that has no cell.
  int level = -1;
  Index number = 0, parent = 0;
  /// Each holds the numbers of the cells below and above, in its halves.
  std::array<unsigned, dimensions> neighbours{};
  /// Bit 2·axis + upper is set if the cell lies at that side of its parent.
  unsigned outer_sides = 0;
  StencilRow<T, dimensions> row{};
  std::array<T, 2> steps{};
  T weight = 0, b = 0, x = 0;

  ResidentCell() = default;
  __device__ ResidentCell(const Level<Op>& of, int l, const Cell& cell, Index first, Index first_parent)
      : level(l), number(first + cell.index) {
    with_scalars(of.op, [&](const Op& op) {
      row = op.stencil.row(cell);
      steps = {op.step(cell, op.weights[0]), op.step(cell, op.weights[1])};
    });
    const Lattice& lattice = of.op.stencil.lattice;
    const Cell up = of.parentage.template parent_of<dimensions>(cell);
    parent = first_parent + up.index;
#pragma unroll
    for (int a = 0; a < dimensions; ++a) {
      neighbours[a] = (first + lattice.below(cell, a).index) | (first + lattice.above(cell, a).index) << 16;
      outer_sides |= (of.parentage.is_outer_child(cell.at[a], up, a, false) ? 1U : 0U) << 2 * a;
      outer_sides |= (of.parentage.is_outer_child(cell.at[a], up, a, true) ? 2U : 0U) << 2 * a;
    }
    weight = child_weight<dimensions>(of.child_weights, of.parentage.coarse, up, is_outer());
  }

  __device__ auto is_outer() const {
    return [this](int axis, bool upper) { return (outer_sides >> (2 * axis + (upper ? 1 : 0)) & 1U) != 0; };
  }
  __device__ auto around(const T* values) const {
    return [this, values](int axis, bool upper) {
      return values[upper ? neighbours[axis] >> 16 : neighbours[axis] & 0xffffU];
    };
  }
  __device__ T sweep(int which, const T* values) {
    return x = jacobi_update(row, steps[which], b, x, around(values));
  }
};

/// The children of a lower cell: a box of at most three cells along each axis.
struct Children {
  Index first = 0;
  std::array<Index, 3> counts{}, strides{};

  Children() = default;
  __device__ Children(const Lattice& fine, Index first_cell, const Parentage& parentage, const Cell& parent)
      : first(first_cell), strides(fine.strides) {
#pragma unroll
    for (int a = 0; a < 3; ++a) {
      first += parentage.first_child(parent, a) * fine.stride(a);
      counts[a] = parentage.last_child(parent, a) - parentage.first_child(parent, a) + 1;
    }
  }

  /// Adds up the children in the order of RestrictResidual, which keeps its bits.
  template <int D, class T>
  __device__ T sum(const T* values) const {
    T total = 0;
    if (counts[0] == 2 && counts[1] == 2 && counts[2] == D - 1) {
#pragma unroll
      for (int n = 0; n < 1 << D; ++n)
        total += values[first + (n & 1) + (n >> 1 & 1) * strides[1] + (n >> 2) * strides[2]];
      return total;
    }
#pragma unroll 1
    for (Index row = 0, j = 0, k = 0; k < counts[2]; row = j * strides[1] + k * strides[2]) {
#pragma unroll
      for (Index i = 0; i < 3; ++i) {
        if (i < counts[0]) total += values[first + row + i];
      }
      if (++j == counts[1]) j = 0, ++k;
    }
    return total;
  }
};

/// The steps of `v_cycle`. Each reads one of two arrays and writes the other.
template <class Op>
struct ResidentSteps {
  using T = typename Op::T;
  ResidentCell<Op>& top;
  ResidentCell<Op>& lower;
  const Children& children;
  T* even;
  T* odd;
  int level_count;

  __device__ int count() const { return level_count; }

  __device__ void smooth_down(int l) const {
    on(l, [&](ResidentCell<Op>& cell) {
      if (l > 0) cell.b = children.sum<Op::dimensions>(even);
      even[cell.number] = cell.x = cell.steps[0] * cell.b;
    });
    on(l, [&](ResidentCell<Op>& cell) { odd[cell.number] = cell.sweep(1, even); });
  }
  /// Parents add up the shares in their next step.
  __device__ void restrict_residual(int l) const {
    on(l, [&](ResidentCell<Op>& cell) {
      even[cell.number] =
          cell.weight * outer_residual(cell.row, cell.b, cell.x, cell.around(odd), cell.is_outer());
    });
  }
  __device__ void solve_coarsest() const {
    on(level_count - 1, [&](ResidentCell<Op>& cell) {
      if (level_count > 1) cell.b = children.sum<Op::dimensions>(even);
      even[cell.number] = cell.x = cell.steps[0] * cell.b;
    });
  }
  __device__ void smooth_up(int l) const {
    on(l, [&](ResidentCell<Op>& cell) { even[cell.number] = cell.x += even[cell.parent]; });
    on(l, [&](ResidentCell<Op>& cell) { odd[cell.number] = cell.sweep(1, even); });
    on(l, [&](ResidentCell<Op>& cell) { even[cell.number] = cell.sweep(0, odd); });
  }

  template <class Work>
  __device__ void on(int l, const Work& work) const {
    if (l == 0) {
      if (top.level == 0) work(top);
    } else if (lower.level == l) {
      work(lower);
    }
    __syncthreads();
  }
};

template <class Op>
__global__ void __launch_bounds__(team_threads)
    coarse_cycle_entry(const __grid_constant__ CoarseCycle<Op> cycle, const Flag* guard) {
  static_assert(CoarseCycle<Op>::max_cells <= team_threads);
  __shared__ std::array<std::array<typename Op::T, std::size_t{2} * team_threads>, 2> values;
  const auto rank = static_cast<Index>(threadIdx.x);
  const auto cell_in = [](const Level<Op>& level, Index index) {
    return cell_from_index(index, level.op.stencil.lattice.cells[0], level.op.stencil.lattice.cells[1]);
  };
  const auto cells_of = [&](int l) { return static_cast<Index>(cycle.levels[l].extent().cells()); };

  // The kernel before writes no coefficients, so this can overlap it.
  ResidentCell<Op> top;
  ResidentCell<Op> lower;
  Children children;
  if (rank < cells_of(0)) top = {cycle.levels[0], 0, cell_in(cycle.levels[0], rank), 0, team_threads};
  int l = 1;
  Index first = 0;
  Index first_child = -team_threads;
#pragma unroll 1
  for (; l < cycle.level_count && rank >= first + cells_of(l); first += cells_of(l++)) first_child = first;
  if (l < cycle.level_count) {
    const Level<Op>& finer = cycle.levels[l - 1];
    const Cell cell = cell_in(cycle.levels[l], rank - first);
    lower = {cycle.levels[l], l, cell, team_threads + first, team_threads + first + cells_of(l)};
    children = {finer.op.stencil.lattice, team_threads + first_child, finer.parentage, cell};
  }

  wait_for_previous_kernel();
  if (top.level == 0) top.b = cycle.b[rank];
  if (is_skipped(guard)) return;
  v_cycle(ResidentSteps<Op>{top, lower, children, values[0].data(), values[1].data(), cycle.level_count});
  if (top.level == 0) cycle.x[rank] = top.x;
}

template <class Op>
void launch_coarse_cycle(const CoarseCycle<Op>& cycle, const DeviceLaunch& launch) {
  Count lower_cells = 0;
  for (int l = 1; l < cycle.level_count; ++l) lower_cells += cycle.levels.at(l).extent().cells();
  const Count warps = (std::max(cycle.levels[0].extent().cells(), lower_cells) - 1) / warp_threads + 1;
  launch_entry(coarse_cycle_entry<Op>, cycle.name, 1, warps * warp_threads, launch, cycle, launch.guard);
}

}  // namespace
}  // namespace detail

#define GS_DEVICE_COARSE_CYCLES(Coefficients)                                       \
  GS_TUNED_KERNEL(launch_coarse_cycle, CoarseCycle<LevelOperator<Coefficients, 2>>) \
  GS_TUNED_KERNEL(launch_coarse_cycle, CoarseCycle<LevelOperator<Coefficients, 3>>)

GS_DEVICE_COARSE_CYCLES(ConstantCoefficients<float>)
GS_DEVICE_COARSE_CYCLES(ConstantCoefficients<double>)
GS_DEVICE_COARSE_CYCLES(StoredCoefficients<float>)
GS_DEVICE_COARSE_CYCLES(StoredCoefficients<double>)

}  // namespace graphsolve
