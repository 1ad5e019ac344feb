#pragma once

#include "solver/amr/composite_system.hpp"
#include "solver/fields/patch.hpp"

// Copies to the host for output, and back. Leaves come in the order of their slots.
namespace graphsolve {

PatchField download_leaves(Executor& executor, const Forest& forest, View<const double> values);

/// Refines a forest from its root grid until these are its leaves, within the limits of `rule`. Throws
/// InputError if they cannot be.
void grow_to_leaves(Executor& executor, Forest& forest, std::span<const Patch> leaves, RegridRule rule);
/// The patches are the forest's leaves, in any order.
void upload_leaves(Executor& executor, const Forest& forest, std::span<const Patch> leaves,
                   std::span<const double> values, View<double> vector);

/// Both multiply each row by its cell's volume over a root cell's, which makes the matrix symmetric.
SparseMatrix assemble_leaves(Executor& executor, const CompositeSystem& system);
std::vector<double> weighted_leaves(Executor& executor, const Forest& forest, View<const double> b);

}  // namespace graphsolve
