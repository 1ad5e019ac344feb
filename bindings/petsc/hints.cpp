#include "hints.hpp"

#include <span>

#include "calls.hpp"

namespace graphsolve::petsc {
namespace {

struct Basis {
  bool has_constant = false;
  std::span<const Vec> vectors;

  explicit Basis(MatNullSpace space) {
    if (space == nullptr) return;
    PetscBool constant = PETSC_FALSE;
    PetscInt count = 0;
    const Vec* first = nullptr;
    check(MatNullSpaceGetVecs(space, &constant, &count, &first));
    has_constant = constant == PETSC_TRUE;
    vectors = {first, static_cast<std::size_t>(count)};
  }

  /// The values lie one vector after another.
  std::vector<double> values(PetscInt rows) const {
    std::vector<double> all(has_constant ? rows : 0, 1);
    for (Vec vector : vectors) {
      const PetscScalar* own = nullptr;
      check(VecGetArrayRead(vector, &own));
      const AtExit restore([&] { return VecRestoreArrayRead(vector, &own); });
      all.insert(all.end(), own, own + rows);
    }
    return all;
  }
};

std::vector<double> by_axis(const NodePositions& positions, std::int64_t rows) {
  const std::int64_t dimensions = positions.dimensions;
  const bool repeats_nodes = std::ssize(positions.values) == rows * dimensions;
  std::vector<double> values;
  for (std::int64_t axis = 0; axis < dimensions; ++axis) {
    for (auto n = axis; n < std::ssize(positions.values); n += dimensions * (repeats_nodes ? dimensions : 1))
      values.push_back(positions.values[n]);
  }
  return values;
}

bool takes_hints(const Options& options) {
  const AmgOptions& amg = options.amg;
  return (options.preconditioner == PreconditionerKind::automatic ||
          options.preconditioner == PreconditionerKind::amg) &&
         amg.coarsening != AmgCoarsening::classical && amg.block_size == 1 && !amg.near_null &&
         !amg.coordinates;
}

}  // namespace

void add_hints(Mat matrix, const NodePositions& positions, Options& options) {
  if (!takes_hints(options)) return;
  PetscInt rows = 0;
  PetscInt block_size = 1;
  MatNullSpace slow_modes = nullptr;
  check(MatGetLocalSize(matrix, &rows, nullptr));
  check(MatGetBlockSize(matrix, &block_size));
  check(MatGetNearNullSpace(matrix, &slow_modes));
  // AMG takes no larger blocks, and these are rarely the unknowns of a node.
  constexpr PetscInt largest_block = 32;
  if (block_size <= largest_block) options.amg.block_size = static_cast<int>(block_size);

  if (const Basis basis(slow_modes); !basis.vectors.empty()) {
    options.amg.near_null = std::make_shared<const std::vector<double>>(basis.values(rows));
  } else if (block_size > 1 && positions.dimensions == block_size) {
    options.amg.coordinates = std::make_shared<const std::vector<double>>(by_axis(positions, rows));
  }
}

NullSpace null_space_of(Mat matrix) {
  MatNullSpace space = nullptr;
  check(MatGetNullSpace(matrix, &space));
  return Basis(space).has_constant ? NullSpace::constant : NullSpace::automatic;
}

}  // namespace graphsolve::petsc
