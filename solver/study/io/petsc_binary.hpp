#pragma once

#include <string>
#include <string_view>

#include "solver/study/io/matrix_file.hpp"

namespace graphsolve {

/// The objects that PETSc's binary viewer has written to one file, each kind in its order.
struct PetscFile {
  std::vector<MatrixFile> matrices;
  std::vector<std::vector<double>> vectors;
};

bool is_petsc_binary(std::string_view bytes);

/// Reads sparse and dense matrices and vectors, with indices of 32 or 64 bits, in double or single precision.
/// The values are finite. `name` is for error messages.
PetscFile parse_petsc_binary(std::string_view bytes, const std::string& name);

}  // namespace graphsolve
