#pragma once

#include "solver/operators/csr/csr_operator.hpp"
#include "solver/preconditioners/amg/recipe.hpp"

namespace graphsolve {

/// This also limits the block size.
inline constexpr int most_near_null_vectors = 32;

/// What the user's block size, vectors or coordinates say. Throws InputError if they do not fit the matrix.
NearNullSpace near_null_from_hints(const CsrOperator& a, const AmgOptions& options);

}  // namespace graphsolve
