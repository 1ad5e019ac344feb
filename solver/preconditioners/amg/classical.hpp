#pragma once

#include "solver/preconditioners/amg/transfer.hpp"

namespace graphsolve {

/// The level's slow mode must be the constant. The result is empty if the next level would be nearly as large,
/// or far denser.
std::optional<Transfer> plan_classical_transfer(Executor& executor, const FineLevel& level,
                                                const TransferRecipe& recipe);

}  // namespace graphsolve
