#pragma once

#include "solver/preconditioners/amg/transfer.hpp"

namespace graphsolve {

/// For a level with constants as its slow mode. Empty if the next level would be nearly as
/// large, or far denser.
std::optional<Transfer> plan_classical_transfer(Executor& executor, const FineLevel& level,
                                                const TransferRecipe& recipe);

}  // namespace graphsolve
