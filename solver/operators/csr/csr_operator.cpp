#include "solver/operators/csr/csr_operator.hpp"

#include <fmt/format.h>

#include "solver/operators/row_operator.hpp"

#if GRAPHSOLVE_CUDA
#include "solver/operators/csr/cusparse_operator.hpp"
#endif

namespace graphsolve {
namespace {

CsrArrays arrays_of(const SparseMatrix& matrix, bool constant_null_space) {
  if (matrix.rows != matrix.column_count || matrix.rows == 0) {
    throw InputError(fmt::format("the matrix is {} x {}; it must be square and not empty", matrix.rows,
                                 matrix.column_count));
  }
  return {matrix.rows,
          matrix.offsets,
          matrix.columns,
          matrix.values,
          0,
          constant_null_space ? NullSpace::constant : NullSpace::none};
}

}  // namespace

Spmv choose_spmv(Count rows, Count nonzeros, Count longest_row) {
  // One thread a row loses once a warp's rows no longer share cache lines, or one row holds up the rest.
  // Small matrices tolerate longer rows, because cuSPARSE costs them three more launches.
  const bool long_rows = nonzeros > (rows > 32'768 ? 22 : 80) * rows;
  const bool straggler = longest_row > std::max<Count>(128, nonzeros / 20'000);
  return long_rows || straggler ? Spmv::cusparse : Spmv::fused;
}

CsrOperator::CsrOperator(Executor& executor, const CsrArrays& arrays, Spmv spmv)
    : executor_(executor),
      pattern_(import_pattern(executor, arrays)),
      values_(import_values(executor, pattern_, arrays.values)),
      null_space_(arrays.null_space) {
  const CsrFindings found = inspect(executor, pattern_, values_.data(), arrays.columns);
  longest_row_ = static_cast<Count>(found.longest_row.value());
  if (executor.is_gpu() && nonzeros() > 0) {
    // cuSPARSE does not allow duplicates, and only sorted rows show that there are none.
    const bool sorted = found.unsorted_entries.value() == 0;
    if (spmv == Spmv::cusparse && !sorted)
      throw InputError("spmv: cusparse needs sorted rows with no duplicates");
    if (spmv == Spmv::automatic) spmv = choose_spmv(size(), nonzeros(), longest_row_);
    if (sorted) spmv_ = spmv;
  }
  operators_ = make_operators(values_.data(), is_singular(found));
}

CsrOperator::CsrOperator(Executor& executor, const SparseMatrix& matrix, bool constant_null_space, Spmv spmv)
    : CsrOperator(executor, arrays_of(matrix, constant_null_space), spmv) {}

CsrOperator::CsrOperator(const CsrOperator& original, const CsrRows& reordered)
    : executor_(original.executor_),
      original_(&original),
      pattern_{original.size(), original.nonzeros(), 0, {reordered.offsets}, {reordered.columns}},
      values_{reordered.values},
      null_space_(original.null_space_),
      longest_row_(original.longest_row_),
      operators_(make_operators(reordered.values, original.linear_operator().has_constant_null_space())) {}

bool CsrOperator::set_values(ArrayRef<const double> values) {
  Imported<double> given = import_values(executor_, pattern_, values);
  const bool singular = is_singular(inspect(executor_, pattern_, given.data()));
  const bool into_own_copy = values_.borrowed == nullptr;
  const double* place = into_own_copy ? values_.data() : given.data();
  const bool is_new = place != values_.data() || singular != linear_operator().has_constant_null_space();
  traits_.reset();
  if (is_new) operators_ = make_operators(place, singular);
  if (into_own_copy) {
    executor_.copy(values_.own.data(), given.data(), values_.own.bytes());
  } else {
    values_ = std::move(given);
  }
  return is_new;
}

CsrView<double> CsrOperator::sparse_rows() const {
  // Dense rows would fill every product, and each costs a Krylov method only an iteration or two.
  const Count longest = std::clamp<Count>(20 * nonzeros() / size(), 400, max_kernel_cells);
  const auto rows = static_cast<Index>(size());
  return {{pattern_.offsets.data(), pattern_.columns.data(), rows, rows, static_cast<Index>(nonzeros()),
           static_cast<Index>(longest)},
          values_.data()};
}

const MatrixTraits& CsrOperator::traits() const {
  if (traits_) return *traits_;
  MatrixTraits found = find_traits(executor_, sparse_rows(), linear_operator().has_constant_null_space());
  if (found.zero_diagonal_row && original_ != nullptr)
    found.zero_diagonal_row = find_traits(executor_, original_->sparse_rows(), false).zero_diagonal_row;
  return traits_.emplace(found);
}

bool CsrOperator::is_singular(const CsrFindings& found) const {
  if (null_space_ != NullSpace::automatic) return null_space_ == NullSpace::constant;
  return found.unbalanced_rows.value() == 0 && found.columns.cancels();
}

CsrOperator::Operators CsrOperator::make_operators(const double* values, bool singular) const {
  Operators made{std::make_unique<RowOperator<CsrRows>>(pattern_.with(values), size(), singular)};
#if GRAPHSOLVE_CUDA
  if (spmv_ == Spmv::cusparse)
    made.library = make_cusparse_operator(executor_, pattern_.with(values), size(), nonzeros(), singular);
#endif
  return made;
}

}  // namespace graphsolve
