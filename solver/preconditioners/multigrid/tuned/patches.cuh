#pragma once

#include "solver/preconditioners/multigrid/level.hpp"
#include "solver/preconditioners/multigrid/tuned/columns.hpp"

// One thread's view of a level while it marches: where its patches are, their values and their rows of A.
namespace graphsolve::detail {

/// x varies fastest.
template <int D>
using Patch = std::array<float, patch_cells(D)>;

template <int D, class Value>
__device__ __forceinline__ Patch<D> make_patch(const Value& value) {
  Patch<D> patch;
#pragma unroll
  for (int n = 0; n < patch_cells(D); ++n) patch[n] = value(n);
  return patch;
}

/// Whether cell n of a patch has no neighbour in the patch on that side.
template <int D>
__device__ constexpr bool is_on_edge(int n, int axis, bool upper) {
  if (axis == D - 1) return true;
  return axis == 0 ? n % patch_width == (upper ? patch_width - 1 : 0) : n / patch_width == (upper ? 1 : 0);
}

/// A patch in one layer.
template <int D>
struct Place {
  Cell corner;
  std::array<std::array<bool, 2>, D> is_at_wall;
  /// It repeats the first layer.
  bool is_below_wall;
};

/// The read-only path needs data that nothing writes while the kernel runs. A kernel starts before the last one
/// has ended, so that holds for coefficients but not for vectors.
template <int D, bool IsReadOnly = false>
__device__ __forceinline__ Patch<D> load_patch(const float* corner, Count row_stride) {
  Patch<D> patch;
#pragma unroll
  for (int row = 0; row < patch_height(D); ++row) {
    const auto* place = reinterpret_cast<const float4*>(corner + row * row_stride);
    const float4 word = IsReadOnly ? __ldg(place) : *place;
    memcpy(&patch[Count{row} * patch_width], &word, sizeof(word));
  }
  return patch;
}

template <int D>
__device__ __forceinline__ void store_patch(float* corner, Count row_stride, const Patch<D>& patch) {
#pragma unroll
  for (int row = 0; row < patch_height(D); ++row) {
    const float* values = &patch[Count{row} * patch_width];
    *reinterpret_cast<float4*>(corner + row * row_stride) = {values[0], values[1], values[2], values[3]};
  }
}

/// One thread's patches in a box. Beyond a wall it repeats those at the wall, whose coupling to them is zero.
template <int D>
class Column {
 public:
  /// It is in the box, and not in its halo.
  bool is_owned = true;
  Index first_layer, end_layer;
  /// The threads on each side. They wrap round, as a box that spans a periodic axis must.
  std::array<std::array<Index, 2>, D - 1> beside;

  __device__ Column(const Lattice& lattice, const Columns& columns, Index box_number) : lattice_(lattice) {
    const Cell box = cell_from_index(box_number, columns.across[0].boxes, columns.across[1].boxes);
    const Index pitch = columns.across[0].threads();
    const Index used = columns.threads();
    const auto own_rank = static_cast<Index>(threadIdx.x);
    const Index rank = std::min(own_rank, used - 1);
    is_owned = own_rank < used;
    std::array<Index, 3> at{};
#pragma unroll
    for (int a = 0; a < D - 1; ++a) {
      const Columns::Across& cut = columns.across[a];
      const Index thread = a == 0 ? rank % pitch : rank / pitch;
      const Index patch = box.at[a] * cut.box + thread - cut.halo;
      is_owned = is_owned && thread >= cut.halo && thread < cut.halo + cut.box && patch < cut.patches;
      const Index own = lattice_.inside(patch, cut.patches, a);
      at[a] = own * (a == 0 ? patch_width : patch_height(D));
      foot_.is_at_wall[a] = walls_at(own, cut.patches, a);
      const Index step = a == 0 ? 1 : pitch;
      const Index last = cut.threads() - 1;
      beside[a] = {rank + (thread == 0 ? last : -1) * step, rank + (thread == last ? -last : 1) * step};
    }
    foot_.corner = lattice.cell_at(at);
    first_layer = box.at[2] * columns.box_layers;
    end_layer = std::min(first_layer + columns.box_layers, lattice.cells[D - 1]);
  }

  __device__ Place<D> in(Index layer) const {
    const Index layers = lattice_.cells[D - 1];
    Place<D> place = foot_;
    place.is_below_wall = layer < 0 && !lattice_.wraps(D - 1);
    layer = place.corner.at[D - 1] = lattice_.inside(layer, layers, D - 1);
    place.corner.index += layer * lattice_.stride(D - 1);
    place.is_at_wall[D - 1] = walls_at(layer, layers, D - 1);
    return place;
  }

 private:
  __device__ std::array<bool, 2> walls_at(Index at, Index count, int axis) const {
    return {at == 0 && !lattice_.wraps(axis), at == count - 1 && !lattice_.wraps(axis)};
  }

  const Lattice& lattice_;
  Place<D> foot_{};
};

/// The coefficients of a patch's cells. `next` gives those one layer up.
template <class Op>
struct PatchCoefficients;

template <int D>
struct PatchCoefficients<LevelOperator<ConstantCoefficients<float>, D>> {
  using Op = LevelOperator<ConstantCoefficients<float>, D>;
  Patch<D> inverse_diagonal;

  __device__ PatchCoefficients(const Op& op, const Place<D>& place)
      : inverse_diagonal(inverse_diagonal_at(op, place.corner)) {}
  __device__ PatchCoefficients next(const Op& /*op*/, const Place<D>& /*place*/) const { return *this; }

  __device__ static Patch<D> inverse_diagonal_at(const Op& op, const Cell& /*corner*/) {
    return make_patch<D>([&](int) { return op.inverse_diagonal.values[0]; });
  }
  __device__ static Patch<D> reactions_at(const Op& op, const Cell& /*corner*/) {
    return make_patch<D>([&](int) { return op.stencil.coefficients.reaction; });
  }
  __device__ static float coupling(const Op& op, int /*n*/, int axis, bool /*upper*/) {
    return op.stencil.coefficients.axes[axis].inner;
  }
  __device__ static float wall(const Op& op, int /*n*/, int axis, bool upper) {
    return upper ? op.stencil.coefficients.axes[axis].last_wall : op.stencil.coefficients.axes[axis].first_wall;
  }
};

template <int D>
struct PatchCoefficients<LevelOperator<StoredCoefficients<float>, D>> {
  using Op = LevelOperator<StoredCoefficients<float>, D>;
  std::array<std::array<float, patch_width + 1>, patch_height(D)> x_faces;
  /// Only in 3D.
  std::array<Patch<2>, patch_height(D) + 1> y_faces;
  Patch<D> faces_below, faces_above, inverse_diagonal;

  __device__ PatchCoefficients(const Op& op, const Place<D>& place)
      : PatchCoefficients(op, place,
                          load_patch<D, true>(faces_at(op, place, D - 1), op.stencil.lattice.cells[0])) {}
  __device__ PatchCoefficients next(const Op& op, const Place<D>& place) const {
    return {op, place, faces_above};
  }

  __device__ static Patch<D> inverse_diagonal_at(const Op& op, const Cell& corner) {
    return load_patch<D, true>(op.inverse_diagonal.values + corner.index, op.stencil.lattice.cells[0]);
  }
  __device__ static Patch<D> reactions_at(const Op& op, const Cell& corner) {
    const StoredCoefficients<float>& given = op.stencil.coefficients;
    if (given.cell_reaction == nullptr) return make_patch<D>([&](int) { return given.reaction; });
    const Patch<D> own = load_patch<D, true>(given.cell_reaction + corner.index, op.stencil.lattice.cells[0]);
    return make_patch<D>([&](int n) { return given.reaction + own[n]; });
  }
  __device__ float coupling(const Op& /*op*/, int n, int axis, bool upper) const {
    if (axis == D - 1) return upper ? faces_above[n] : faces_below[n];
    const int side = upper ? 1 : 0;
    return axis == 0 ? x_faces[n / patch_width][n % patch_width + side]
                     : y_faces[n / patch_width + side][n % patch_width];
  }
  __device__ float wall(const Op& op, int n, int axis, bool upper) const {
    return coupling(op, n, axis, upper);
  }

 private:
  __device__ PatchCoefficients(const Op& op, const Place<D>& place, const Patch<D>& below)
      : faces_below(below), inverse_diagonal(inverse_diagonal_at(op, place.corner)) {
    const Lattice& lattice = op.stencil.lattice;
    const Index nx = lattice.cells[0];
    faces_above =
        load_patch<D, true>(faces_at(op, place, D - 1) + (place.is_below_wall ? 0 : lattice.stride(D - 1)), nx);
#pragma unroll
    for (int row = 0; row < patch_height(D); ++row) {
      // These rows are one longer, and so not aligned.
#pragma unroll
      for (int n = 0; n <= patch_width; ++n)
        x_faces[row][n] = __ldg(faces_at(op, place, 0) + row * (nx + 1) + n);
    }
    if constexpr (D == 3) {
#pragma unroll
      for (int row = 0; row <= patch_height(D); ++row)
        y_faces[row] = load_patch<2, true>(faces_at(op, place, 1) + row * nx, 0);
    }
  }
  __device__ static const float* faces_at(const Op& op, const Place<D>& place, int axis) {
    return op.stencil.coefficients.faces[axis] + op.stencil.lattice.lower_face(place.corner, axis);
  }
};

/// The rows of A for a patch's cells.
template <class Op, int D = Op::dimensions>
struct PatchRows {
  const Op& op;
  const PatchCoefficients<Op>& coefficients;
  Place<D> place;
  /// Few problems have them, so they are loaded late instead of being held in registers.
  Patch<D> reactions = PatchCoefficients<Op>::reactions_at(op, place.corner);

  __device__ StencilRow<float, D> operator[](int n) const {
    // Adding to −0 is exact, so the compiler drops the first addition.
    StencilRow<float, D> row{{}, {}, -0.0F, reactions[n]};
#pragma unroll
    for (int face = 0; face < 2 * D; ++face) {
      const int axis = face / 2;
      const bool upper = face % 2 != 0;
      const bool is_wall = is_on_edge<D>(n, axis, upper) && place.is_at_wall[axis][face % 2];
      (upper ? row.above : row.below)[axis] = is_wall ? 0 : coefficients.coupling(op, n, axis, upper);
      if (is_on_edge<D>(n, axis, upper)) row.walls += is_wall ? coefficients.wall(op, n, axis, upper) : 0;
    }
    return row;
  }
};

/// Three layers of a column: neighbours along the march stay in registers, and the others pass through shared
/// memory.
template <int D, int Threads>
struct Window {
  using Shared = std::array<std::array<float, Threads>, std::tuple_size_v<Patch<D>>>;
  Shared& shared;
  Patch<D> below{}, centre{}, above{};

  /// Waits for the whole block.
  __device__ void move_up(const Patch<D>& next) {
    below = centre;
    centre = above;
    above = next;
#pragma unroll
    for (int n = 0; n < patch_cells(D); ++n) {
      if (D == 3 || is_on_edge<D>(n, 0, false) || is_on_edge<D>(n, 0, true)) shared[n][threadIdx.x] = centre[n];
    }
    __syncthreads();
  }

  __device__ auto around(const Column<D>& column, int n) const {
    return [this, &column, n](int axis, bool upper) {
      if (axis == D - 1) return upper ? above[n] : below[n];
      const int step = (upper ? 1 : -1) * (axis == 0 ? 1 : patch_width);
      if (!is_on_edge<D>(n, axis, upper)) return centre[n + step];
      return shared[n - step * (axis == 0 ? patch_width - 1 : 1)][column.beside[axis][upper ? 1 : 0]];
    };
  }
};

}  // namespace graphsolve::detail
