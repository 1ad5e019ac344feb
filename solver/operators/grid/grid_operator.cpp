#include "solver/operators/grid/grid_operator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/operators/grid/assembly_kernels.hpp"
#include "solver/operators/grid/setup_kernels.hpp"
#include "solver/operators/row_operator.hpp"
#include "solver/linalg/sparse_algebra.hpp"

namespace graphsolve {
namespace {

/// Calls `use` with the stencil of the grid's dimension.
template <class Coefficients, class Use>
auto with_stencil(const Grid& grid, const Lattice& lattice, const Coefficients& coefficients, const Use& use) {
  if (grid.dimensions == 3) return use(Stencil<Coefficients, 3>{lattice, coefficients});
  return use(Stencil<Coefficients, 2>{lattice, coefficients});
}

template <class Coefficients>
GridEntries list_entries(Executor& executor, ListStencilRows<Coefficients> list) {
  const auto size = static_cast<Index>(list.lattice.extent().cells());
  GridEntries entries{Buffer<Index>(executor, Count{size} + 1), {}, {}};
  list.offsets = entries.offsets.data();
  run_now(executor, size, list);
  const Count nonzeros = counts_to_offsets(executor, entries.offsets.view());
  if (nonzeros > max_kernel_cells)
    throw InputError(
        fmt::format("the grid's matrix has {} entries; at most {} can be stored", nonzeros, max_kernel_cells));
  entries.columns = Buffer<Index>(executor, nonzeros);
  entries.values = Buffer<double>(executor, nonzeros);
  list.columns = entries.columns.data();
  list.values = entries.values.data();
  run_now(executor, size, list);
  return entries;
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

GridEntries GridOperator::entries() const {
  const auto list = [&]<class Coefficients>(const Coefficients& coefficients) {
    return list_entries<Coefficients>(
        executor_, {lattice_, coefficients, grid_.dimensions == 3, nullptr, nullptr, nullptr});
  };
  const auto arrays = stored();
  return arrays ? list(*arrays) : list(constants(uniform_reaction()));
}

SparseMatrix GridOperator::assemble() const {
  const GridEntries listed = entries();
  const std::vector<Index> offsets = listed.offsets.download();
  const Count size = grid_.cells.cells();
  return {size, size, {offsets.begin(), offsets.end()}, listed.columns.download(), listed.values.download()};
}

}  // namespace graphsolve
