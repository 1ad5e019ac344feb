#pragma once

#include "solver/operators/csr/csr_operator.hpp"

namespace graphsolve {

/// Whether the diagonal is a reason to search for blocks.
bool may_be_saddle_point(const MatrixTraits& traits);
/// Whether a sample of the rows has the form [K −Bᵀ; B C], whose diagonal may show nothing.
bool has_skew_blocks(const CsrOperator& a, const MatrixTraits& traits);

/// Marks the rows of a saddle point's second block: the constraints, whose diagonal is zero, tiny, or of the
/// other sign, or whose links to the first block are skew. The result is empty if the matrix has no such block.
/// Neither the order of the rows nor their units matter. It works on the host.
std::vector<bool> find_second_block(const CsrOperator& a);

/// Marks the unknowns that rigid constraints prescribe outright: one that is alone in its constraint, or all if
/// they are no more than the constraints. K is singular if only such multipliers hold it. Adding combinations
/// of their rows to K changes no solution, so a preconditioner may double its diagonal there.
std::vector<bool> prescribed_unknowns(const CsrView<double>& on_host, const std::vector<bool>& is_second);

/// Reads Options::schur_blocks. Throws InputError if they do not fit.
std::vector<bool> given_second_block(const std::vector<double>& blocks, Count rows);

}  // namespace graphsolve
