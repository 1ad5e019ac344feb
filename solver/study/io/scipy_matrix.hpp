#pragma once

#include "solver/study/io/matrix_file.hpp"
#include "solver/study/io/npz.hpp"

namespace graphsolve {

/// Reads what `scipy.sparse.save_npz` writes, in any of its layouts: csr, csc, coo, bsr and dia.
MatrixFile parse_scipy_matrix(const Npz& archive);

}  // namespace graphsolve
