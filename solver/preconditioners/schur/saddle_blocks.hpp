#pragma once

#include "solver/operators/csr/csr_operator.hpp"

namespace graphsolve {

/// Whether a search for blocks could find any.
bool may_be_saddle_point(const MatrixTraits& traits);

/// Marks the rows of a saddle point's second block: the constraints, whose diagonal is zero, tiny, or of the
/// other sign. The result is empty if the matrix has no such block. Neither the order of the rows nor their
/// units matter. It works on the host.
std::vector<bool> find_second_block(const CsrOperator& a);

/// Reads Options::schur_blocks. Throws InputError if they do not fit.
std::vector<bool> given_second_block(const std::vector<double>& blocks, Count rows);

}  // namespace graphsolve
