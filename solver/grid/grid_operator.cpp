#include "solver/grid/grid_operator.hpp"

#include <algorithm>

#include "solver/grid/setup_kernels.hpp"
#include "solver/linalg/row_operator.hpp"

namespace graphsolve {
namespace {

/// Calls `use` with the stencil of the grid's dimension.
template <class Coefficients, class Use>
auto with_stencil(const Grid& grid, const Lattice& lattice, const Coefficients& coefficients, const Use& use) {
  if (grid.dimensions == 3) return use(Stencil<Coefficients, 3>{lattice, coefficients});
  return use(Stencil<Coefficients, 2>{lattice, coefficients});
}

template <class Rows>
SparseMatrix assemble_rows(const Rows& rows) {
  const Count size = rows.lattice.extent().cells();
  std::vector<MatrixEntry> entries;
  entries.reserve(size * (2 * Rows::dimensions + 1));
  for (Index index = 0; index < size; ++index) {
    const Cell cell = cell_from_index(index, rows.lattice.cells[0], rows.lattice.cells[1]);
    entries.push_back({index, index, rows.diagonal(cell)});
    rows.for_each_neighbour(rows.row(cell), cell, [&](double coupling, const Cell& next) {
      if (coupling != 0) entries.push_back({index, next.index, -coupling});
    });
  }
  return SparseMatrix::from_entries(size, size, entries);
}

}  // namespace

GridOperator::GridOperator(Executor& executor, const Grid& grid, const GridCoefficients& coefficients)
    : executor_(executor), grid_(grid), find_largest_(executor) {
  grid.validate();
  set_coefficients(coefficients);
}

void GridOperator::set_coefficients(const GridCoefficients& coefficients) {
  lattice_ = Lattice(grid_.cells, coefficients.periodic);
  bool constant = coefficients.reaction.is_constant();
  for (int a = 0; a < grid_.dimensions; ++a) {
    const double h = grid_.spacing(a);
    const std::array walls{coefficients.walls.at(Side{a, false}.number()),
                           coefficients.walls.at(Side{a, true}.number())};
    axes_.at(a) = {grid_.cells[a], h, h, coefficients.diffusion.at(a).constant, coefficients.periodic.at(a),
                   walls};
    constant =
        constant && coefficients.diffusion.at(a).is_constant() && coefficients.face_diffusion.at(a) == nullptr;
  }
  reaction_ = coefficients.reaction.is_constant() ? coefficients.reaction.constant : 0;
  cell_reaction_is_zero_ = true;
  if (coefficients.reaction.is_constant()) cell_reaction_ = {};
  if (constant) {
    faces_ = {};
  } else {
    store(coefficients);
  }
  operator_ = make_operator(uniform_reaction());
}

void GridOperator::set_shift(double shift) {
  shift_ = shift;
  operator_ = make_operator(uniform_reaction());
}

void GridOperator::store(const GridCoefficients& coefficients) {
  store_faces<0>(coefficients);
  store_faces<1>(coefficients);
  store_faces<2>(coefficients);
  if (coefficients.reaction.is_constant()) return;
  cell_reaction_.ensure_size(executor_, grid_.cells.cells());
  cell_reaction_is_zero_ =
      find_largest_(grid_.cells, GatherField{{}, coefficients.reaction, cell_reaction_.view()}).value() == 0;
}

template <int Axis>
void GridOperator::store_faces(const GridCoefficients& coefficients) {
  if (Axis >= grid_.dimensions) return;
  const UniformAxis& axis = axes_[Axis];
  faces_[Axis].ensure_size(executor_, lattice_.faces(Axis).cells());
  run_now(executor_, lattice_.faces(Axis),
          MeasureFaces<Axis>{lattice_, coefficients.diffusion[Axis], coefficients.face_diffusion[Axis],
                             axis.width, axis.periodic, axis.walls, faces_[Axis].view()});
}

std::optional<StoredCoefficients<double>> GridOperator::stored() const {
  if (faces_[0].size() == 0) return std::nullopt;
  return StoredCoefficients<double>{
      {faces_[0].data(), faces_[1].data(), faces_[2].data()}, cell_reaction_.data(), uniform_reaction()};
}

ConstantCoefficients<double> GridOperator::constants(double reaction) const {
  ConstantCoefficients<double> constants{{}, reaction};
  for (int a = 0; a < grid_.dimensions; ++a) constants.axes.at(a) = axes_.at(a).couplings<double>(1);
  return constants;
}

bool GridOperator::is_singular(double reaction) const {
  const auto is_closed = [](const UniformAxis& axis) {
    return axis.periodic || (axis.walls[0].a == 0 && axis.walls[1].a == 0);
  };
  return reaction == 0 && cell_reaction_is_zero_ &&
         std::all_of(axes_.begin(), axes_.begin() + grid_.dimensions, is_closed);
}

std::unique_ptr<LinearOperator> GridOperator::make_operator(double reaction) const {
  const auto make = [&]<class Rows>(const Rows& rows) -> std::unique_ptr<LinearOperator> {
    return std::make_unique<RowOperator<Rows>>(rows, grid_.cells, is_singular(reaction));
  };
  auto arrays = stored();
  if (!arrays) return with_stencil(grid_, lattice_, constants(reaction), make);
  arrays->reaction = reaction;
  return with_stencil(grid_, lattice_, *arrays, make);
}

SparseMatrix GridOperator::assemble() const {
  const auto assemble = [](const auto& rows) { return assemble_rows(rows); };
  if (!stored()) return with_stencil(grid_, lattice_, constants(uniform_reaction()), assemble);

  const std::array arrays{faces_[0].download(), faces_[1].download(), faces_[2].download(),
                          cell_reaction_.download()};
  const auto pointer = [&](int n) { return arrays.at(n).empty() ? nullptr : arrays.at(n).data(); };
  const StoredCoefficients<double> on_host{
      {pointer(0), pointer(1), pointer(2)}, pointer(3), uniform_reaction()};
  return with_stencil(grid_, lattice_, on_host, assemble);
}

}  // namespace graphsolve
