#pragma once

#include "solver/operators/csr/csr_operator.hpp"

namespace graphsolve {

/// Where the rows of a sealed region sum to zero and its columns do not, b must balance with the weights w of
/// wᵀA = 0. This finds them, by solves of its own, unless the matrix has them already. If it fails, b is not
/// projected there. Whoever owns a matrix calls it before a solver gets new values.
CsrOperator::Moved follow_left_null_vector(CsrOperator& a, const Options& options);

}  // namespace graphsolve
