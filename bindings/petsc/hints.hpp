#pragma once

#include <graphsolve/matrices.hpp>
#include <petscmat.h>

// What a PETSc program has said about its matrix, in GraphSolve's terms.
namespace graphsolve::petsc {

/// As PCSetCoordinates gives them: the axes of each node, or of each row, lie together.
struct NodePositions {
  PetscInt dimensions = 0;
  std::vector<double> values;
};

/// Adds the block size, and near-null vectors or coordinates, wherever AMG may run and `options` has no such
/// hint of its own.
void add_hints(Mat matrix, const NodePositions& positions, Options& options);

NullSpace null_space_of(Mat matrix);

}  // namespace graphsolve::petsc
