#pragma once

#include <deque>

#include "tests/api/callers.hpp"

namespace graphsolve::testing {

/// A rough grid with all its arrays on the host, and its solution by the book.
struct RoughCase {
  /// Random in every way. Whatever the solver must not read is NaN.
  static RoughCase random(const std::vector<std::int64_t>& cells, unsigned seed);
  /// Equal cells with diffusion 1 on all faces, in a closed unit box.
  static RoughCase closed_box(const std::vector<std::int64_t>& cells);

  Count size() const { return std::ssize(solid); }
  Index stride(int axis) const;
  Index coordinate(Index cell, int axis) const { return cell / stride(axis) % static_cast<Index>(cells[axis]); }
  /// The place of a cell's lower or upper face, and of the cell within a wall.
  Index face_of(Index cell, int axis, bool upper) const;
  Index in_wall(Index cell, int axis) const;
  bool is_unknown(Index cell) const { return solid[cell] <= 0 && fixed[cell] <= 0; }

  struct Answer {
    Vector x;
    Count sealed_regions;
  };
  /// By dense elimination.
  Answer solve(const Vector& b) const;

  std::vector<std::int64_t> cells;
  std::array<Vector, 3> edges{};
  bool is_cylindrical = false;
  std::array<bool, 3> periodic{};
  /// If `diffusion` is empty, the faces count.
  Vector diffusion{}, reaction{}, solid{}, fixed{}, fixed_value{};
  std::array<Vector, 3> faces{};
  std::array<Vector, 6> wall_a{}, wall_b{}, wall_value{};
};

/// A case's arrays in a device's memory.
class RoughOnDevice {
 public:
  RoughOnDevice(const Device& device, const RoughCase& host);

  const GridMatrix& matrix() const { return matrix_; }
  /// Copies the case's present values, as a caller's kernel would write new ones.
  void upload();

 private:
  GridMatrix matrix_;
  std::deque<std::pair<const Vector*, Array>> copies_;
};

}  // namespace graphsolve::testing
