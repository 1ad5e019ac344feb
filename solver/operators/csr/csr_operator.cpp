#include "solver/operators/csr/csr_operator.hpp"

#include <fmt/format.h>

#include "solver/operators/csr/csr_import_kernels.hpp"
#include "solver/operators/csr/csr_rows.hpp"
#include "solver/operators/custom_operator.hpp"

#if GRAPHSOLVE_CUDA
#include "solver/operators/csr/cusparse_spmv.hpp"
#endif

namespace graphsolve {
namespace {

CsrArrays arrays_of(const SparseMatrix& matrix, NullSpace null_space) {
  if (matrix.rows != matrix.column_count || matrix.rows == 0) {
    throw InputError(fmt::format("the matrix is {} x {}; it must be square and not empty", matrix.rows,
                                 matrix.column_count));
  }
  return {matrix.rows, matrix.offsets, matrix.columns, matrix.values, 0, null_space};
}

}  // namespace

Spmv choose_spmv(Count rows, Count nonzeros, Count longest_row) {
  // One thread a row loses once a warp's rows no longer share cache lines, or one row holds up the rest.
  // Small matrices tolerate longer rows, because cuSPARSE costs them three more launches.
  const bool long_rows = nonzeros > (rows > 32'768 ? 22 : 80) * rows;
  const bool straggler = longest_row > std::max<Count>(128, nonzeros / 20'000);
  return long_rows || straggler ? Spmv::cusparse : Spmv::fused;
}

CsrOperator::CsrOperator(Executor& executor, const CsrArrays& arrays, Spmv spmv) : RowOperator(executor) {
  plan(arrays, spmv);
}

CsrOperator::CsrOperator(Executor& executor, const SparseMatrix& matrix, NullSpace null_space, Spmv spmv)
    : CsrOperator(executor, arrays_of(matrix, null_space), spmv) {
  can_refresh_ = false;
}

CsrOperator::CsrOperator(const LinearOperator& source, DeviceCsr pattern, RecordValues record_values,
                         const Index* order, std::unique_ptr<RowShare> share)
    : RowOperator(source.executor()),
      matrix_(std::move(pattern)),
      share_(std::move(share)),
      all_nonzeros_(share_ ? ranks()->total(nonzeros()) : nonzeros()),
      record_values_(std::move(record_values)),
      derived_from_(&source),
      original_(dynamic_cast<const CsrOperator*>(&source)),
      survey_(executor(), original_ != nullptr ? 0 : 1) {
  longest_row_ = original_ != nullptr ? original_->longest_row_ : 2 * source.dimensions() + 1;
  matrix_.values = Buffer<double>(executor(), nonzeros());
  const bool has_regions = original_ != nullptr && original_->regions_;
  if (has_regions) reordered_regions_.plan_reordered(executor(), *source.layout().regions, order);
  Layout layout = vectors();
  layout.singularity = source.layout().singularity;
  layout.regions = has_regions ? &reordered_regions_ : nullptr;
  set_layout(layout);
  point_kernels_at_values(Spmv::fused);
  refresh();
}

Layout CsrOperator::vectors() const {
  if (!share_) return {matrix_.rows};
  // No vector is empty, so that each has an address of its own.
  return {.size = std::max<Count>(share_->width(), 1),
          .weights = EqualWeights{static_cast<double>(share_->global_size)},
          .share = share_.get()};
}

void CsrOperator::plan(const CsrArrays& arrays, Spmv spmv) {
  ImportedPattern pattern = import_pattern(executor(), arrays);
  matrix_ = std::move(pattern.matrix);
  share_ = std::move(pattern.share);
  all_nonzeros_ = share_ ? ranks()->total(nonzeros()) : nonzeros();
  longest_row_ = pattern.longest_row;
  index_base_ = arrays.index_base;
  null_space_ = arrays.null_space;
  survey_.ensure_size(executor(), 1);
  Layout layout = vectors();
  if (null_space_ != NullSpace::none) {
    const MatrixRegions& made =
        regions_.emplace(executor(), layout, survey_.data(), null_space_ == NullSpace::constant);
    layout.singularity = made.singularity();
    layout.regions = &made.regions();
  }
  set_layout(layout);
  set_values(input_of(arrays.values));
  follow_regions();

  const bool has_library = executor().is_gpu() && nonzeros() > 0 && !share_;
  // cuSPARSE does not allow duplicates, and only sorted rows show that there are none.
  if (has_library && spmv == Spmv::cusparse && !pattern.is_sorted)
    throw InputError("spmv: cusparse needs sorted rows with no duplicates");
  if (!has_library || !pattern.is_sorted) spmv = Spmv::fused;
  if (spmv == Spmv::automatic) {
    spmv = choose_spmv(size(), nonzeros(), longest_row_);
#if GRAPHSOLVE_CUDA
    if (spmv == Spmv::cusparse && !CusparseSpmv::is_available()) spmv = Spmv::fused;
#endif
  }
  point_kernels_at_values(spmv);
}

CsrOperator::Moved CsrOperator::set_values(const InputArray& values) {
  ImportedValues given = import_values(executor(), nonzeros(), values);
  CsrView<double> candidate = sparse_rows();
  candidate.values = given.values.data();
  const bool restores_sums = values.is_float32 && null_space_ == NullSpace::constant;
  const Buffer<RowSurvey> found(executor(), 1);
  run_judged(executor(), [&](Recorder& rec, Verdict* verdict) {
    if (restores_sums) rec.run(matrix_.rows, RestoreZeroSums{view(), given.values.data()});
    record_survey(rec, candidate, null_space_, found.data(), verdict, index_base_, share());
  });
  const bool is_out_of_reach = on_any_rank(ranks(), given.source.data == nullptr && nonzeros() != 0);
  executor().copy(survey_.data(), found.data(), found.bytes());

  // A copy of our own stays where it is, so that recorded programs see the new values.
  const bool has_own_copy = static_cast<bool>(record_values_);
  const bool values_move = !has_own_copy && candidate.values != matrix_.values.data();
  if (has_own_copy) {
    executor().copy(matrix_.values.data(), candidate.values, matrix_.values.bytes());
  } else if (values_move) {
    matrix_.values = std::move(given.values);
  }
  can_refresh_ = !is_out_of_reach;
  if (matrix_.values.data() != given.source.data) {
    record_values_ = [source = given.source, restores_sums](Recorder& rec, const DeviceCsr& into) {
      record_copy(rec, into.nonzeros(),
                  {source, StridedView<double>::dense(into.values.data(), into.nonzeros())});
      if (restores_sums) rec.run(into.rows, RestoreZeroSums{into.view(), into.values.data()});
    };
  }
  if (values_move) point_kernels_at_values(spmv());
  const bool source_moves = std::exchange(source_, given.source) != given.source;
  if (on_any_rank(ranks(), values_move || (share_ && source_moves))) return Moved::values;
  return source_moves ? Moved::source : Moved::nothing;
}

CsrOperator::Moved CsrOperator::follow_regions() {
  if (!regions_ || !regions_->refresh(sparse_rows())) return Moved::nothing;
  point_kernels_at_values(spmv());
  return Moved::regions;
}

CsrOperator::Moved CsrOperator::take_left_null_vector(Buffer<double> weights) {
  return regions_ && regions_->take_left_null_vector(sparse_rows(), std::move(weights)) ? Moved::regions
                                                                                        : Moved::nothing;
}

void CsrOperator::point_kernels_at_values([[maybe_unused]] Spmv spmv) {
  use_rows(CsrRows{view(), layout().region_view()});
  library_product_ = {};
#if GRAPHSOLVE_CUDA
  if (spmv != Spmv::cusparse) return;
  library_input_.ensure_size(executor(), size());
  // Unlike the default algorithm, this one repeats bit for bit.
  const auto library = std::make_shared<CusparseSpmv>(executor(), view(), CUSPARSE_SPMV_CSR_ALG2);
  library_product_ = [library](const double* x, double* y, StreamHandle stream) {
    library->enqueue(stream, x, y);
  };
#endif
}

void CsrOperator::record_refresh(Recorder& rec, Verdict* verdict) const {
  if (record_values_) record_values_(rec, matrix_);
  if (original_ == nullptr)
    record_survey(rec, sparse_rows(), null_space_, survey_.data(), verdict, index_base_, share());
  if (regions_) regions_->record_refresh(rec, sparse_rows(), verdict);
  if (original_ != nullptr && layout().regions != nullptr)
    reordered_regions_.record_reordering(rec, *original_->layout().regions);
}

void CsrOperator::record_apply(Recorder& rec, View<const double> x, View<double> y) const {
  if (uses_library(rec)) {
    record_call(rec, "cuSPARSE SpMV", library_product_, x.data, y.data);
  } else {
    RowOperator::record_apply(rec, x, y);
  }
}

AnyProduct CsrOperator::record_apply_dot(Recorder& rec, const AnyDirection& p, View<double> q,
                                         double* curvature) const {
  return uses_library(rec) ? record_apply_dot_in_parts(rec, p, library_input_.view(), q, curvature)
                           : RowOperator::record_apply_dot(rec, p, q, curvature);
}

CsrView<double> CsrOperator::sparse_rows() const {
  CsrView<double> rows = view();
  // Dense rows would fill every product, and each costs a Krylov method only an iteration or two.
  rows.longest =
      static_cast<Index>(std::clamp<Count>(20 * all_nonzeros_ / layout().global_size(), 400, max_kernel_cells));
  return rows;
}

SparseMatrix CsrOperator::download() const {
  return {matrix_.rows, matrix_.column_count, matrix_.offsets.download(), matrix_.columns.download(),
          matrix_.values.download()};
}

bool CsrOperator::has_separate_regions() const {
  const RegionView regions = layout().region_view();
  return regions.labels != nullptr &&
         (regions.applies == nullptr || value_to_host(executor(), regions.applies) != 0);
}

MatrixTraits CsrOperator::traits() const {
  MatrixTraits found = find_traits(executor(), view(), survey(), share());
  found.constant_null_space = has_constant_null_space();
  return found;
}

}  // namespace graphsolve
