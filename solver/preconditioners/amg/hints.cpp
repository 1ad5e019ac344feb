#include "solver/preconditioners/amg/hints.hpp"

#include <fmt/format.h>

#include "graphs/ranks/network.hpp"
#include "solver/preconditioners/amg/character.hpp"
#include "solver/preconditioners/amg/rigid_body.hpp"

namespace graphsolve {
namespace {

void require_finite(const std::vector<double>& values, const char* name) {
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
    throw InputError(fmt::format("{} has a value that is not finite", name));
}

NearNullSpace from_vectors(const CsrOperator& a, const std::vector<double>& values, Index block) {
  const Count rows = a.view().rows;
  Count vectors = std::ssize(values) / std::max<Count>(rows, 1);
  if (a.share() != nullptr) vectors = std::ranges::max(communicator_of(a.executor())->gather(vectors));
  if (vectors == 0 || vectors > most_near_null_vectors || std::ssize(values) != vectors * rows) {
    throw InputError(fmt::format("near_null has {} values; it must hold 1 to {} vectors of {}", values.size(),
                                 most_near_null_vectors, rows));
  }
  require_finite(values, "near_null");
  return {block, static_cast<Index>(vectors), Buffer<double>(a.executor(), values), true};
}

NearNullSpace from_coordinates(const CsrOperator& a, const std::vector<double>& values, Index block) {
  if (block == 1) block = elastic_block_of(a, UnknownOrder::by_node);
  if (block != 2 && block != 3) {
    throw InputError(
        "coordinates need a matrix with the 2 or 3 displacements of each node in neighbouring rows; if this is "
        "one, set block_size to 2 or 3, and otherwise give near_null");
  }
  if (std::ssize(values) != a.view().rows) {
    throw InputError(fmt::format("coordinates has {} values, but the matrix has {} nodes in {} dimensions",
                                 values.size(), a.view().rows / block, block));
  }
  require_finite(values, "coordinates");
  return rigid_body_modes(a.executor(), block, Buffer<double>(a.executor(), values).view());
}

}  // namespace

NearNullSpace near_null_from_hints(const CsrOperator& a, const AmgOptions& options) {
  const Index block = options.block_size;
  if (block < 1 || block > most_near_null_vectors || a.view().rows % block != 0) {
    throw InputError(fmt::format("block_size is {}; it must be from 1 to {}, and divide the matrix's {} rows",
                                 block, most_near_null_vectors, a.view().rows));
  }
  if (options.near_null) return from_vectors(a, *options.near_null, block);
  if (options.coordinates) return from_coordinates(a, *options.coordinates, block);
  return {block, block};
}

}  // namespace graphsolve
