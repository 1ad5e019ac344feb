#include "solver/preconditioners/matrix_preconditioner.hpp"

#include <fmt/format.h>

namespace graphsolve {

void MatrixPreconditioner::take_entries() {
  listed_.reset();
  const auto* grid = dynamic_cast<const StencilOperator*>(&a());
  if (grid != nullptr) listed_ = grid->entries();
  weights_ = grid != nullptr ? grid->weights() : nullptr;
  weighted_.ensure_size(executor(), weights_ != nullptr ? a().size() : 0);
  matrix_ = listed_ ? listed_.get() : dynamic_cast<const CsrOperator*>(&a());
  if (matrix_ == nullptr)
    throw InputError(
        fmt::format("{} needs a matrix's entries, which only CSR arrays and unrefined grids have", name_));
}

AnyIntake MatrixPreconditioner::intake() const {
  if (float* narrow = narrow_input()) return NarrowResidual{{}, narrow, weights_};
  if (weights_ != nullptr) return ScaleResidual{weights_, weighted_.data()};
  return PassResidual{};
}

}  // namespace graphsolve
