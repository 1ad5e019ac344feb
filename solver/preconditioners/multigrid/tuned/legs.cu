#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/multigrid/tuned/legs.hpp"
#include "solver/preconditioners/multigrid/tuned/patches.cuh"

// A leg has three stages: a pointwise start, a sweep, and a last stencil. As a block marches, each stage works
// one layer behind the one before. Threads in the halo repeat the work of other blocks, so no block waits for
// another.
namespace graphsolve {
namespace detail {
namespace {

template <class Op>
inline constexpr int leg_threads = Op::dimensions == 2 ? block_threads / 2 : block_threads;

/// A multiprocessor runs as many blocks as fit in its registers.
template <class Op>
inline constexpr int resident_legs = Op::dimensions == 2 ? 6 : 2;
template <int D>
inline constexpr int resident_legs<LevelOperator<StoredCoefficients<float>, D>> = D == 2 ? 4 : 1;

template <class Op>
__device__ __forceinline__ Index first_parent(const Level<Op>& level, const Cell& corner) {
  return level.parentage.coarse.cell_at({corner.at[0] >> 1, corner.at[1] >> 1, corner.at[2] >> 1}).index;
}

template <class Op, int D, class Window>
__device__ __forceinline__ PatchValues<D> sweep(const PatchRows<Op>& rows, float weight,
                                                const Column<D>& column, const PatchValues<D>& b,
                                                const Window& x) {
  return make_patch<D>([&](int n) {
    return jacobi_update(rows[n], weight * rows.coefficients.inverse_diagonal[n], b[n], x.centre[n],
                         x.around(column, n));
  });
}

template <class Leg>
struct Stages;

template <class Op>
struct Stages<DownLeg<Op>> {
  using Operator = Op;
  static constexpr int dimensions = Op::dimensions;
  using Values = PatchValues<dimensions>;
  const DownLeg<Op>& leg;
  const Op& op;
  Index nx = leg.level.op.stencil.lattice.cells[0];
  std::array<float, patch_width / 2> parents{};

  struct Inputs {
    Values b, inverse_diagonal;
  };

  __device__ Inputs load(const Cell& corner) const {
    return {load_patch<dimensions>(leg.b + corner.index, nx),
            PatchCoefficients<Op>::inverse_diagonal_at(op, corner)};
  }
  __device__ Values start(const Inputs& in) const {
    return make_patch<dimensions>([&](int n) { return op.weights[0] * in.inverse_diagonal[n] * in.b[n]; });
  }

  /// Adds up each parent's children in the order of RestrictResidual.
  template <class Window>
  __device__ void finish(const PatchRows<Op>& rows, const Column<dimensions>& column, const Values& b,
                         const Window& x, bool is_upper_layer) {
    float weight = 1;
#pragma unroll
    for (int a = 0; a < dimensions; ++a) weight *= leg.level.child_weights[a].inner;
    if (!is_upper_layer) parents = {};
#pragma unroll
    for (int n = 0; n < patch_cells(dimensions); ++n) {
      const auto is_outer = [&](int axis, bool upper) {
        return upper == (axis == dimensions - 1 ? is_upper_layer : (axis == 0 ? n % 2 : n / patch_width) != 0);
      };
      parents[n % patch_width / 2] +=
          weight * outer_residual(rows[n], b[n], x.centre[n], x.around(column, n), is_outer);
    }
    store_patch<dimensions>(leg.x + rows.place.corner.index, nx, x.centre);
    if (is_upper_layer)
      *reinterpret_cast<float2*>(leg.coarse_b + first_parent(leg.level, rows.place.corner)) = {parents[0],
                                                                                               parents[1]};
  }
  __device__ void conclude(ReductionScratch* /*scratch*/) const {}
};

template <class Op, bool WithDot>
struct Stages<UpLeg<Op, WithDot>> {
  using Operator = Op;
  static constexpr int dimensions = Op::dimensions;
  using Values = PatchValues<dimensions>;
  const UpLeg<Op, WithDot>& leg;
  const Op& op;
  Index nx = leg.level.op.stencil.lattice.cells[0];
  Sum dot{};

  struct Inputs {
    Values b, x;
    float2 corrections;
  };

  __device__ Inputs load(const Cell& corner) const {
    return {load_patch<dimensions>(leg.b + corner.index, nx), load_patch<dimensions>(leg.x + corner.index, nx),
            *reinterpret_cast<const float2*>(leg.coarse_x + first_parent(leg.level, corner))};
  }
  __device__ Values start(const Inputs& in) const {
    return make_patch<dimensions>(
        [&](int n) { return in.x[n] + (n % patch_width < 2 ? in.corrections.x : in.corrections.y); });
  }

  template <class Window>
  __device__ void finish(const PatchRows<Op>& rows, const Column<dimensions>& column, const Values& b,
                         const Window& x, bool /*is_upper_layer*/) {
    const Values z = sweep(rows, op.weights[0], column, b, x);
    store_patch<dimensions>(leg.result + rows.place.corner.index, nx, z);
    if constexpr (WithDot) {
      const unsigned summed = leg.summed.is_all() ? ~0U : summed_cells(rows.place.corner);
#pragma unroll
      for (std::size_t n = 0; n < z.size(); ++n) {
        if ((summed >> n & 1U) != 0) dot.add_product(b[n], z[n]);
      }
    }
  }
  /// A bit for each cell of a patch.
  __device__ unsigned summed_cells(const Cell& corner) const {
    const auto bits = [&](int axis, Index cells) {
      const Index first = std::clamp(leg.summed.first[axis] - corner.at[axis], 0, cells);
      const Index end = std::clamp(
          leg.summed.first[axis] + static_cast<Index>(leg.summed.counts[axis]) - corner.at[axis], 0, cells);
      return (1U << end) - (1U << first);
    };
    const unsigned rows = dimensions == 3 ? bits(1, 2) : 1;
    return bits(0, patch_width) * ((rows & 1U) | (rows & 2U) << (patch_width - 1)) * bits(dimensions - 1, 1);
  }

  __device__ void conclude(ReductionScratch* scratch) {
    if constexpr (WithDot) {
      if (grid_reduce(dot, scratch)) *leg.dot = dot.value();
    }
  }
};

template <class Leg, class Op = typename Stages<Leg>::Operator>
__device__ __forceinline__ void march(Stages<Leg>& stages, const Column<Op::dimensions>& column) {
  using Layers = Window<Op::dimensions, leg_threads<Op>>;
  __shared__ std::array<typename Layers::Shared, 2> shared;
  const Op& op = stages.op;
  const auto load = [&](Index layer) { return stages.load(column.in(layer).corner); };

  const auto lowest = load(column.first_layer - 2);
  const auto second = load(column.first_layer - 1);
  auto next = load(column.first_layer);
  Layers started{shared[0], {}, stages.start(lowest), stages.start(second)};
  Layers swept{shared[1]};
  PatchValues<Op::dimensions> b = second.b;
  PatchValues<Op::dimensions> b_below{};

  PatchCoefficients<Op> coefficients(op, column.in(column.first_layer - 1));
  PatchCoefficients<Op> coefficients_below = coefficients;

  // Sweeps one layer and finishes the one below, while the next step's loads are in flight.
  const auto step = [&](Index layer, bool is_upper_layer) {
    const auto newest = next;
    next = load(std::min(layer + 2, column.end_layer + 1));
    const auto coefficients_above = coefficients.next(op, column.in(std::min(layer + 1, column.end_layer)));
    started.move_up(stages.start(newest));
    swept.move_up(sweep(PatchRows<Op>{op, coefficients, column.in(layer)}, op.weights[1], column, b, started));
    if (column.is_owned && layer > column.first_layer)
      stages.finish({op, coefficients_below, column.in(layer - 1)}, column, b_below, swept, is_upper_layer);
    b_below = b;
    b = newest.b;
    coefficients_below = coefficients;
    coefficients = coefficients_above;
  };
#pragma unroll 1
  for (Index layer = column.first_layer - 1; layer < column.end_layer; layer += 2) {
    step(layer, false);
    step(layer + 1, true);
  }
}

template <class Leg, class Op = typename Stages<Leg>::Operator>
__global__ void __launch_bounds__(leg_threads<Op>, resident_legs<Op>)
    leg_entry(const __grid_constant__ Leg leg, const __grid_constant__ Columns columns, const Flag* guard,
              ReductionScratch* scratch) {
  wait_for_previous_kernel();
  if (is_skipped(guard)) return;
  with_scalars(leg.level.op, [&](const Op& op) {
    Stages<Leg> stages{leg, op};
#pragma unroll 1
    for (auto box = static_cast<Index>(blockIdx.x); box < columns.box_count;
         box += static_cast<Index>(gridDim.x))
      march(stages, Column<Op::dimensions>(leg.level.op.stencil.lattice, columns, box));
    stages.conclude(scratch);
  });
}

template <class Leg>
void launch_leg(const Leg& leg, const DeviceLaunch& launch) {
  using Op = typename Stages<Leg>::Operator;
  launch_marching(leg_entry<Leg>, leg, leg.level.op.stencil.lattice, patch_width, leg_threads<Op>,
                  resident_legs<Op>, launch);
}

}  // namespace
}  // namespace detail

#define GS_DEVICE_LEGS(...)                                             \
  GS_TUNED_KERNEL(launch_leg, DownLeg<LevelOperator<__VA_ARGS__>>)      \
  GS_TUNED_KERNEL(launch_leg, UpLeg<LevelOperator<__VA_ARGS__>, false>) \
  GS_TUNED_KERNEL(launch_leg, UpLeg<LevelOperator<__VA_ARGS__>, true>)

GS_DEVICE_LEGS(ConstantCoefficients<float>, 2)
GS_DEVICE_LEGS(ConstantCoefficients<float>, 3)
GS_DEVICE_LEGS(StoredCoefficients<float>, 2)
GS_DEVICE_LEGS(StoredCoefficients<float>, 3)

}  // namespace graphsolve
