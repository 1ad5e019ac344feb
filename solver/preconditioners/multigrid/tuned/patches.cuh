#pragma once

#include "solver/preconditioners/multigrid/level.hpp"
#include "solver/preconditioners/multigrid/tuned/marching.cuh"

// The values of a geometric level's patches, and their rows of A.
namespace graphsolve::detail {

/// The read-only path needs data that nothing writes while the kernel runs. A kernel starts before the last one
/// has ended, so that holds for coefficients but not for vectors.
template <int D, bool IsReadOnly = false>
__device__ __forceinline__ PatchValues<D> load_patch(const float* corner, Count row_stride) {
  PatchValues<D> patch;
#pragma unroll
  for (int row = 0; row < patch_height(D); ++row) {
    const auto* place = reinterpret_cast<const float4*>(corner + row * row_stride);
    const float4 word = IsReadOnly ? __ldg(place) : *place;
    memcpy(&patch[Count{row} * patch_width], &word, sizeof(word));
  }
  return patch;
}

template <int D>
__device__ __forceinline__ void store_patch(float* corner, Count row_stride, const PatchValues<D>& patch) {
#pragma unroll
  for (int row = 0; row < patch_height(D); ++row) {
    const float* values = &patch[Count{row} * patch_width];
    *reinterpret_cast<float4*>(corner + row * row_stride) = {values[0], values[1], values[2], values[3]};
  }
}

/// The coefficients of a patch's cells. `next` gives those one layer up.
template <class Op>
struct PatchCoefficients;

template <int D>
struct PatchCoefficients<LevelOperator<ConstantCoefficients<float>, D>> {
  using Op = LevelOperator<ConstantCoefficients<float>, D>;
  PatchValues<D> inverse_diagonal;

  __device__ PatchCoefficients(const Op& op, const Place<D>& place)
      : inverse_diagonal(inverse_diagonal_at(op, place.corner)) {}
  __device__ PatchCoefficients next(const Op& /*op*/, const Place<D>& /*place*/) const { return *this; }

  __device__ static PatchValues<D> inverse_diagonal_at(const Op& op, const Cell& /*corner*/) {
    return make_patch<D>([&](int) { return op.inverse_diagonal.values[0]; });
  }
  __device__ static PatchValues<D> reactions_at(const Op& op, const Cell& /*corner*/) {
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
  /// Only three dimensions need these.
  std::array<PatchValues<2>, patch_height(D) + 1> y_faces;
  PatchValues<D> faces_below, faces_above, inverse_diagonal;

  __device__ PatchCoefficients(const Op& op, const Place<D>& place)
      : PatchCoefficients(op, place,
                          load_patch<D, true>(faces_at(op, place, D - 1), op.stencil.lattice.cells[0])) {}
  __device__ PatchCoefficients next(const Op& op, const Place<D>& place) const {
    return {op, place, faces_above};
  }

  __device__ static PatchValues<D> inverse_diagonal_at(const Op& op, const Cell& corner) {
    return load_patch<D, true>(op.inverse_diagonal.values + corner.index, op.stencil.lattice.cells[0]);
  }
  __device__ static PatchValues<D> reactions_at(const Op& op, const Cell& corner) {
    const StoredCoefficients<float>& given = op.stencil.coefficients;
    if (given.cell_reaction == nullptr) return make_patch<D>([&](int) { return given.reaction; });
    const PatchValues<D> own =
        load_patch<D, true>(given.cell_reaction + corner.index, op.stencil.lattice.cells[0]);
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
  __device__ PatchCoefficients(const Op& op, const Place<D>& place, const PatchValues<D>& below)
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
  /// Few problems have reactions, so they are loaded late instead of being held in registers.
  PatchValues<D> reactions = PatchCoefficients<Op>::reactions_at(op, place.corner);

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

}  // namespace graphsolve::detail
