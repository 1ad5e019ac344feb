#pragma once

#include "solver/amr/blocks.hpp"

namespace graphsolve {

/// Three cells of a block along one axis, and their shares in one half of the cell at `position`. The halves
/// differ from their cell by opposite amounts, so the integral is kept; for cell means a parabola is exact.
struct HalfCellStencil {
  /// The step from the cell to the first of the three.
  Index offset = 0;
  std::array<double, 3> shares{1, 0, 0};

  HalfCellStencil() = default;
  GS_HD HalfCellStencil(Index position, bool upper_half) {
    const double step = upper_half ? 0.125 : -0.125;
    if (position == 0) {
      shares = {1 - 3 * step, 4 * step, -step};
    } else if (position == block_width - 1) {
      offset = -2;
      shares = {step, -4 * step, 1 + 3 * step};
    } else {
      offset = -1;
      shares = {-step, 1, step};
    }
  }
};

/// The value for one child of `cell`, from that cell's block alone. Bit a of `corner` is set for the upper half
/// of axis a.
GS_HD double interpolate_child(const BlockMesh& mesh, const double* u, Index cell, Index corner) {
  std::array<HalfCellStencil, 3> stencils;
  std::array<Index, 3> widths{1, 1, 1};
  Index first = cell;
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    stencils[axis] = {BlockMesh::position(cell, axis), (corner >> axis & 1) != 0};
    widths[axis] = 3;
    first += stencils[axis].offset * BlockMesh::stride(axis);
  }
  double change = 0;
  for (Index k = 0; k < widths[2]; ++k) {
    for (Index j = 0; j < widths[1]; ++j) {
      for (Index i = 0; i < widths[0]; ++i) {
        const double value = u[first + i + j * BlockMesh::stride(1) + k * BlockMesh::stride(2)];
        change += stencils[0].shares[i] * stencils[1].shares[j] * stencils[2].shares[k] * (value - u[cell]);
      }
    }
  }
  return u[cell] + change;
}

}  // namespace graphsolve
