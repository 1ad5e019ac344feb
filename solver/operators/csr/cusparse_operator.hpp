#pragma once

#include "graphs/core/executor.hpp"
#include "solver/operators/csr/csr_rows.hpp"
#include "solver/operators/linear_operator.hpp"

namespace graphsolve {

/// Iterations multiply by cuSPARSE; the residual check stays with our own kernel.
std::unique_ptr<LinearOperator> make_cusparse_operator(Executor& executor, const CsrRows& rows, Count size,
                                                       Count nonzeros, bool constant_null_space);

}  // namespace graphsolve
