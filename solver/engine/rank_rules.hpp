#pragma once

#include <string>

#include "graphsolve/matrices.hpp"
#include "graphsolve/options.hpp"
#include "solver/linalg/layout.hpp"

namespace graphsolve {

// What several ranks must agree on, as lines for `Communicator::require_same`, and what they cannot do.

std::string shared_settings(const Options& options);
/// The lines hold all but the arrays' values and the values on walls.
std::string shared_settings(const GridMatrix& a);

/// It throws InputError for options that need the whole system in one place.
void require_shareable(const Options& options, const Layout& layout);

}  // namespace graphsolve
