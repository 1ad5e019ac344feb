#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/multigrid/tuned/marching.cuh"
#include "solver/preconditioners/split/legs.hpp"

// These legs march as those of geometric multigrid do, but a patch is one layer of one block. Its cells beyond
// the end of an odd axis have no coefficients, and so take no part.
namespace graphsolve {
namespace detail {
namespace {

constexpr int block_width = 2;

template <int D>
using BlockLayer = PatchValues<D, block_width>;
template <int D>
using BlockColumn = Column<D, block_width>;

/// Each kind of grid has a kernel of its own, so that it pays only for what it needs.
enum class Shape : std::uint8_t {
  /// Rows of vectors are whole 8-byte words.
  paired,
  unpaired,
  /// Some axis has a seam.
  seamed
};

/// A leg has as many threads, and as many blocks on a multiprocessor, as fit in its registers.
constexpr int most_split_threads = 512;
template <class Leg>
constexpr int split_threads = Leg::dimensions == 2 ? 128 : most_split_threads;
template <>
constexpr int split_threads<SplitLegUp<3>> = 384;
template <int D>
constexpr int resident_split_legs = D == 2 ? 6 : 1;

/// Two neighbouring coefficients, which stay packed in their register.
struct ShortPair {
  std::uint32_t word;

  /// Coefficients were written before the kernel that this one may overlap, so they can take the read-only
  /// path.
  __device__ static ShortPair at(const ShortFloat* first) {
    return {__ldg(reinterpret_cast<const std::uint32_t*>(first))};
  }
  __device__ float operator[](int n) const {
    return ShortFloat::widened(n == 0 ? word << 16U : word & 0xffff0000U);
  }
};

/// A pair for each row of a patch.
template <int Rows>
struct ShortRows {
  std::array<ShortPair, Rows> rows;

  __device__ static ShortRows at(const ShortFloat* corner, Index row_stride) {
    ShortRows loaded;
#pragma unroll
    for (int row = 0; row < Rows; ++row) loaded.rows[row] = ShortPair::at(corner + Count{row} * row_stride);
    return loaded;
  }
  __device__ bool are_zero() const
    requires(Rows <= 2)
  {
    return (rows.front().word | rows.back().word) == 0;
  }
  __device__ float operator[](int n) const { return rows[n / block_width][n % block_width]; }
};

/// Where one thread's patch in one layer is.
template <int D, Shape S>
struct Site {
  static constexpr bool is_paired = S == Shape::paired;
  /// The corner's index in vectors and among the coefficients, and the index of its block.
  Index cell, place, block;
  /// These steps are zero where the second column or row lies outside the grid.
  Index next_column, next_row;
  /// The layer is the second of its block.
  bool is_upper;

  __device__ BlockLayer<D> load(const float* vector) const {
    BlockLayer<D> values;
#pragma unroll
    for (int row = 0; row < patch_height(D); ++row) {
      const float* first = vector + (cell + row * next_row);
      const float2 pair =
          is_paired ? *reinterpret_cast<const float2*>(first) : float2{first[0], first[next_column]};
      values[row * block_width] = pair.x;
      values[row * block_width + 1] = pair.y;
    }
    return values;
  }

  __device__ bool is_inside(int n) const {
    return (is_paired || n % block_width == 0 || next_column != 0) && (n < block_width || next_row != 0);
  }

  __device__ void store(float* vector, const BlockLayer<D>& values) const {
#pragma unroll
    for (int n = 0; n < patch_cells(D, block_width); n += block_width) {
      if (!is_inside(n)) continue;
      float* first = vector + (cell + n / block_width * next_row);
      if constexpr (is_paired) {
        *reinterpret_cast<float2*>(first) = {values[n], values[n + 1]};
      } else {
        first[0] = values[n];
        if (is_inside(n + 1)) first[1] = values[n + 1];
      }
    }
  }
};

/// Beyond a wall, vectors repeat the layer at the wall, and coefficients come from the spare layer of zeros.
template <int D, Shape S>
__device__ __forceinline__ Site<D, S> site_in(const FinestOperator<float, D>& op, const Blocks& blocks,
                                              const BlockColumn<D>& column, Index layer) {
  const Lattice& lattice = op.stencil.lattice;
  const Index layers = lattice.cells[D - 1];
  const Cell corner = column.in(layer).corner;
  Cell among_coefficients = corner;
  if (!lattice.wraps(D - 1) && (layer < 0 || layer >= layers)) among_coefficients.at[D - 1] = layers;
  return {corner.index,
          op.stencil.coefficients.place_of(among_coefficients),
          blocks.around(corner),
          corner.at[0] + 1 < lattice.cells[0] ? 1 : 0,
          corner.at[1] + 1 < lattice.cells[1] ? lattice.cells[0] : 0,
          corner.at[D - 1] % 2 != 0};
}

/// At a seam the last patch is one cell thick. Its spare cells show the last cells to the first patch, and then
/// stand in for the first cells, so that stencils need not know.
template <int D, int Threads>
__device__ __forceinline__ void move_up_over_seams(Window<D, Threads, block_width>& window,
                                                   const BlockLayer<D>& next, const BlockColumn<D>& column,
                                                   const Site<D, Shape::seamed>& site) {
  const auto fill_spare_cells = [&](BlockLayer<D>& patch, const auto& value) {
#pragma unroll
    for (int axis = 0; axis < D - 1; ++axis) {
      const int step = axis == 0 ? 1 : block_width;
      const bool is_thin = (axis == 0 ? site.next_column : site.next_row) == 0;
#pragma unroll
      for (int n = 0; n < patch_cells(D, block_width); ++n) {
        if (is_thin && is_on_edge<D, block_width>(n, axis, true)) patch[n] = value(n - step, axis);
      }
    }
  };
  fill_spare_cells(window.above, [&](int n, int /*axis*/) { return window.above[n]; });
  window.move_up(next);
  fill_spare_cells(window.centre, [&](int n, int axis) { return window.shared[n][column.beside[axis][1]]; });
}

/// What a layer's pointwise start needs, and the sweep of the layer below.
template <int D>
struct Arrival {
  BlockLayer<D> b;
  ShortRows<patch_height(D)> inverse_diagonal, faces_below;

  template <class Place>
  __device__ static Arrival at(const FinestOperator<float, D>& op, const float* b, const Place& site) {
    using Rows = ShortRows<patch_height(D)>;
    const CompactCoefficients<float>& compact = op.stencil.coefficients;
    return {site.load(b), Rows::at(op.inverse_diagonal.values + site.place, compact.strides[1]),
            Rows::at(compact.faces[D - 1] + site.place, compact.strides[1])};
  }
};

/// The coefficients that only a layer's own stencils need.
template <int D>
struct WithinLayer {
  using Rows = ShortRows<patch_height(D)>;
  Rows sinks, x_faces, next_x_faces;
  ShortRows<patch_height(D) + 1> y_faces{};

  __device__ WithinLayer(const CompactCoefficients<float>& compact, Index place)
      : sinks(Rows::at(compact.sinks + place, compact.strides[1])),
        x_faces(Rows::at(compact.faces[0] + place, compact.strides[1])),
        next_x_faces(Rows::at(compact.faces[0] + place + block_width, compact.strides[1])) {
    if constexpr (D == 3) y_faces = decltype(y_faces)::at(compact.faces[1] + place, compact.strides[1]);
  }
};

/// The equations of a patch's cells.
template <int D>
struct Equations {
  const Arrival<D>& own;
  const WithinLayer<D>& within;
  const ShortRows<patch_height(D)>& faces_above;

  __device__ StencilRow<float, D> row(int n) const {
    StencilRow<float, D> row{{}, {}, within.sinks[n], -0.0F};
    row.below[0] = within.x_faces[n];
    row.above[0] = n % block_width == 0 ? within.x_faces[n + 1] : within.next_x_faces[n - 1];
    if constexpr (D == 3) {
      row.below[1] = within.y_faces[n];
      row.above[1] = within.y_faces[n + block_width];
    }
    row.below[D - 1] = own.faces_below[n];
    row.above[D - 1] = faces_above[n];
    return row;
  }

  template <class Window>
  __device__ BlockLayer<D> sweep(float weight, const BlockColumn<D>& column, const Window& x) const {
    return make_patch<D, block_width>([&](int n) {
      return jacobi_update(row(n), weight * own.inverse_diagonal[n], own.b[n], x.centre[n],
                           x.around(column, n));
    });
  }
};

// The stages of a leg. `look_up`, `load` and `start` follow each other a step apart, as do `prepare` and
// `finish`, so that no stage waits for what the one before has loaded.
template <class Leg>
struct SplitStages;

template <int D>
struct SplitStages<SplitLegDown<D>> {
  static constexpr int cells = patch_cells(D, block_width);
  const SplitLegDown<D>& leg;
  BlockTransfer<float> transfer = begun(leg.transfer);
  std::array<float, std::size_t{2} * cells> residuals{};

  __device__ static Nothing look_up(Index /*block*/) { return {}; }
  __device__ static Nothing load(const auto& /*site*/, Nothing /*block*/, bool /*is_upper*/) { return {}; }
  __device__ BlockLayer<D> start(const Arrival<D>& in, Nothing /*loaded*/) const {
    return make_patch<D, block_width>(
        [&](int n) { return leg.op.weights[0] * in.inverse_diagonal[n] * in.b[n]; });
  }

  __device__ BlockNodes prepare(const auto& site, const Arrival<D>& /*in*/, bool is_upper) const {
    return is_upper ? transfer.blocks.nodes_of(site.block) : BlockNodes{};
  }
  __device__ void finish(const Equations<D>& equations, const BlockColumn<D>& column, const auto& x,
                         const auto& site, const BlockNodes& nodes, bool is_upper, bool is_inside) {
#pragma unroll
    for (int n = 0; n < cells; ++n) {
      residuals[(is_upper ? cells : 0) + n] =
          equations.own.b[n] - equations.row(n).times(x.centre[n], x.around(column, n));
    }
    if (is_inside) site.store(leg.x, x.centre);
    if (is_upper) nodes.restrict_to(transfer.coarse, transfer.nodes, residuals);
  }
  __device__ static void conclude(ReductionScratch* /*scratch*/) {}
};

template <int D>
struct SplitStages<SplitLegUp<D>> {
  static constexpr int cells = patch_cells(D, block_width);
  const SplitLegUp<D>& leg;
  BlockTransfer<float> transfer = begun(leg.transfer);
  CycleProducts<Sum> products{};

  struct Loaded {
    BlockLayer<D> x, corrections;
  };

  __device__ BlockNodes look_up(Index block) const { return transfer.blocks.nodes_of(block); }
  __device__ Loaded load(const auto& site, const BlockNodes& nodes, bool is_upper) const {
    return {site.load(leg.x), make_patch<D, block_width>([&](int n) {
              return transfer.correction(nodes, (is_upper ? cells : 0) + n);
            })};
  }
  __device__ static BlockLayer<D> start(const Arrival<D>& /*in*/, const Loaded& loaded) {
    return make_patch<D, block_width>([&](int n) { return loaded.x[n] + loaded.corrections[n]; });
  }

  /// Cells without equations add nothing to the products, so their last b is neither read nor kept.
  __device__ BlockLayer<D> prepare(const auto& site, const Arrival<D>& in, bool /*is_upper*/) const {
    return in.inverse_diagonal.are_zero() ? BlockLayer<D>{} : site.load(leg.outcome.last_b);
  }
  __device__ void finish(const Equations<D>& equations, const BlockColumn<D>& column, const auto& x,
                         const auto& site, const BlockLayer<D>& last_b, bool /*is_upper*/, bool is_inside) {
    if (!is_inside) return;
    const BlockLayer<D> z = equations.sweep(leg.op.weights[0], column, x);
    site.store(leg.result, z);
    if (leg.outcome.rho == nullptr || equations.own.inverse_diagonal.are_zero()) return;
    site.store(leg.outcome.last_b, equations.own.b);
#pragma unroll
    for (int n = 0; n < cells; ++n) {
      if (!site.is_inside(n)) continue;
      products.now.add_product(equations.own.b[n], z[n]);
      products.last.add_product(last_b[n], z[n]);
    }
  }
  __device__ void conclude(ReductionScratch* scratch) {
    if (leg.outcome.rho != nullptr && grid_reduce<most_split_threads>(products, scratch))
      leg.outcome.report(products);
  }
};

template <Shape S, class Leg, int D = Leg::dimensions>
__device__ __forceinline__ void march_blocks(SplitStages<Leg>& stages, const BlockColumn<D>& column) {
  using Layers = Window<D, split_threads<Leg>, block_width>;
  __shared__ std::array<typename Layers::Shared, 2> shared;
  const Leg& leg = stages.leg;
  const CompactCoefficients<float>& compact = leg.op.stencil.coefficients;
  const Index first = column.first_layer;
  const Index end = column.end_layer + column.end_layer % 2;
  const auto site = [&](Index layer) { return site_in<D, S>(leg.op, leg.transfer.blocks, column, layer); };
  const auto arrive = [&](Index layer) { return Arrival<D>::at(leg.op, leg.b, site(layer)); };
  // Across a seam, the layers of a block no longer come in pairs.
  constexpr bool is_seamed = S == Shape::seamed;
  const auto look_up = [&](Index layer) { return stages.look_up(site(layer).block); };
  const auto load = [&](Index layer, const auto& block, bool is_upper) {
    return stages.load(site(layer), block, is_seamed ? site(layer).is_upper : is_upper);
  };
  const auto move_up = [&](Layers& window, const BlockLayer<D>& next) {
    if constexpr (is_seamed) {
      move_up_over_seams(window, next, column, site(first));
    } else {
      window.move_up(next);
    }
  };

  const auto block_below = look_up(first - 1);
  auto block = look_up(first);
  const Arrival<D> lowest = arrive(first - 2);
  Arrival<D> own = arrive(first - 1);
  Arrival<D> next = arrive(first);
  WithinLayer<D> next_within(compact, site(first - 1).place);
  const auto lowest_loaded = load(first - 2, is_seamed ? look_up(first - 2) : block_below, false);
  const auto own_loaded = load(first - 1, block_below, true);
  auto next_loaded = load(first, block, false);
  if (is_seamed) block = look_up(first + 1);
  Layers started{shared[0], {}, stages.start(lowest, lowest_loaded), stages.start(own, own_loaded)};
  Layers swept{shared[1]};
  Arrival<D> below = own;
  WithinLayer<D> within_below = next_within;
  decltype(stages.prepare(site(first), own, false)) prepared{};

  // Sweeps one layer and finishes the one below, while the next step's loads are in flight.
  const auto step = [&](Index layer, bool is_upper) {
    const Arrival<D> above = next;
    const auto above_loaded = next_loaded;
    const WithinLayer<D> within = next_within;
    const auto prepared_below = prepared;
    const bool is_owned = column.is_owned && layer >= first;
    if (layer < end) {
      next = arrive(layer + 2);
      next_loaded = load(layer + 2, block, is_upper);
      if (is_upper || is_seamed) block = look_up(layer + 3);
      next_within = {compact, site(layer + 1).place};
      const Index within_box = is_seamed ? std::min(layer, column.end_layer - 1) : layer;
      if (is_owned) prepared = stages.prepare(site(within_box), own, is_upper);
    }
    move_up(started, stages.start(above, above_loaded));
    move_up(swept, Equations<D>{own, within, above.faces_below}.sweep(leg.op.weights[1], column, started));
    if (is_owned && layer > first) {
      stages.finish({below, within_below, own.faces_below}, column, swept, site(layer - 1), prepared_below,
                    !is_upper, layer <= column.end_layer);
    }
    below = own;
    within_below = within;
    own = above;
  };
#pragma unroll 1
  for (Index layer = first - 1; layer < end; layer += 2) {
    step(layer, true);
    step(layer + 1, false);
  }
}

template <class Leg, Shape S, int D = Leg::dimensions>
__global__ void __launch_bounds__(split_threads<Leg>, resident_split_legs<D>)
    split_leg_entry(const __grid_constant__ Leg leg, const __grid_constant__ Columns columns, const Flag* guard,
                    ReductionScratch* scratch) {
  wait_for_previous_kernel();
  const bool skipped = is_skipped(guard);
  SplitStages<Leg> stages{leg};
  if (skipped) return;
#pragma unroll 1
  for (auto box = static_cast<Index>(blockIdx.x); box < columns.box_count; box += static_cast<Index>(gridDim.x))
    march_blocks<S>(stages, BlockColumn<D>(leg.op.stencil.lattice, columns, box));
  stages.conclude(scratch);
}

template <class Leg, int D = Leg::dimensions>
void launch_split_leg(const Leg& leg, const DeviceLaunch& launch) {
  const Lattice& lattice = leg.op.stencil.lattice;
  auto* entry = lattice.cells[0] % block_width == 0 ? split_leg_entry<Leg, Shape::paired>
                                                    : split_leg_entry<Leg, Shape::unpaired>;
  if (has_seam(lattice, 0) || has_seam(lattice, 1) || has_seam(lattice, 2))
    entry = split_leg_entry<Leg, Shape::seamed>;
  launch_marching(entry, leg, lattice, block_width, split_threads<Leg>, resident_split_legs<D>, launch);
}

}  // namespace
}  // namespace detail

GS_TUNED_KERNEL(launch_split_leg, SplitLegDown<2>)
GS_TUNED_KERNEL(launch_split_leg, SplitLegDown<3>)
GS_TUNED_KERNEL(launch_split_leg, SplitLegUp<2>)
GS_TUNED_KERNEL(launch_split_leg, SplitLegUp<3>)

}  // namespace graphsolve
