#include "solver/operators/grid/stencil_operator.hpp"

#include "solver/linalg/sparse_algebra.hpp"

namespace graphsolve {

StencilOperator::StencilOperator(Executor& executor, const Grid& grid) : RowOperator(executor), grid_(grid) {
  grid.validate();
}

std::unique_ptr<CsrOperator> StencilOperator::list(bool regular) const {
  const auto rows = static_cast<Index>(size());
  DeviceCsr pattern = make_pattern(executor(), rows, rows, [&](Index* offsets, Index* columns) {
    run_now(executor(), [&](Recorder& rec) { record_entries(rec, offsets, columns, nullptr, regular); });
  });
  return std::make_unique<CsrOperator>(
      *this, std::move(pattern), [this, regular](Recorder& rec, const DeviceCsr& into) {
        record_entries(rec, into.offsets.data(), nullptr, into.values.data(), regular);
      });
}

SparseMatrix StencilOperator::assemble() const {
  const std::unique_ptr<CsrOperator> listed = list(false);
  const CsrView<double> a = listed->view();
  return {size(), size(), to_host(executor(), View<const Index>{a.offsets, size() + 1}),
          to_host(executor(), View<const Index>{a.columns, a.nonzeros}),
          to_host(executor(), View<const double>{a.values, a.nonzeros})};
}

}  // namespace graphsolve
