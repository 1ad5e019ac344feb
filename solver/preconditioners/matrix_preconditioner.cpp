#include "solver/preconditioners/matrix_preconditioner.hpp"

#include <fmt/format.h>

namespace graphsolve {

void MatrixPreconditioner::take_entries() {
  listed_.reset();
  if (const auto* grid = dynamic_cast<const GridOperator*>(&a())) listed_ = grid->entries();
  matrix_ = listed_ ? listed_.get() : dynamic_cast<const CsrOperator*>(&a());
  if (matrix_ == nullptr)
    throw InputError(
        fmt::format("{} needs a matrix's entries, which only CSR arrays and uniform grids have", name_));
}

}  // namespace graphsolve
