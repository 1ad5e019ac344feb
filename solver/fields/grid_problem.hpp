#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solver/fields/formula.hpp"
#include "solver/operators/grid/coefficients.hpp"
#include "solver/operators/grid/partition.hpp"
#include "solver/operators/grid/stretching.hpp"

namespace graphsolve {

/// A formula, or one value for each cell or face.
struct Field {
  Formula formula;
  /// If set, the values replace the formula; x varies fastest. On several ranks they are those of this rank's
  /// box.
  std::shared_ptr<const std::vector<double>> values{};
  /// How error messages name this field.
  std::string origin = "field";

  bool is_uniform() const { return !values && !formula.varies_in_space(); }
  bool varies_in_time() const { return !values && formula.varies_in_time(); }
};

/// a·u + b·diffusion·du/dn = value. a and b may depend on t only.
struct BoundaryCondition {
  Formula a = 1;
  Formula b = 0;
  Field value{};
  /// If a or b varies along the wall, both are here instead.
  std::optional<std::array<Field, 2>> varying{};
};

struct FixedFields {
  Field where, value;
};

/// The faces normal to an axis around a box's cells.
CellBox faces_of(CellBox box, int axis);
/// A box's part of a wall's layer of cells, as one thick along the wall's axis. It is empty away from the wall.
CellBox wall_part(CellBox box, const Grid& grid, Side side);

/// reaction·u − div(diffusion·grad u) = source
struct GridProblem {
  Grid grid;
  /// It has one field for all axes, or one for each.
  std::vector<Field> diffusion{Field{1}};
  Field reaction{};
  Field source{};
  /// The index is Side::number(). A periodic axis has no use for its two.
  std::array<BoundaryCondition, 6> boundary{};
  std::array<bool, 3> periodic{};
  Field initial_guess{};
  std::optional<Field> exact{};
  Stretching stretching{};
  /// If given, it has a field for each axis, and replaces `diffusion`.
  std::vector<Field> face_diffusion{};
  std::optional<Field> solid{};
  std::optional<FixedFields> fixed{};
  /// It is set if several ranks share the grid.
  std::optional<CellBox> own_box{};

  CellBox box() const { return own_box.value_or(CellBox::all_of(grid.cells)); }
  /// The call is collective. Only a shared grid has a partition.
  std::optional<Partition> partition(const Executor& executor) const;

  /// Throws InputError for a bad grid, or the wrong number of diffusion fields.
  void validate() const;

  const Field& diffusion_along(int axis) const { return diffusion.at(diffusion.size() == 1 ? 0 : axis); }
  /// The sides that are not periodic.
  std::vector<Side> walls() const;
  /// Throws InputError if that wall's a and b are not allowed.
  Wall wall_at(Side side, double t) const;
  /// Whether the problem needs a RoughGridOperator.
  bool is_rough() const;
  bool has_uniform_coefficients() const;
  /// Has a bit for each axis along which diffusion and reaction do not vary.
  unsigned uniform_along() const;
  /// Whether time changes which cells are solid or fixed.
  bool has_moving_cells() const;
  bool matrix_varies_in_time() const;
  /// Whether the matrix or the right-hand side does.
  bool varies_in_time() const;
};

}  // namespace graphsolve
