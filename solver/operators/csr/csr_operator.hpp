#pragma once

#include <functional>
#include <optional>

#include "solver/linalg/matrix_traits.hpp"
#include "solver/linalg/sparse_matrix.hpp"
#include "solver/operators/csr/csr_import.hpp"
#include "solver/operators/csr/matrix_regions.hpp"
#include "solver/operators/row_operator.hpp"

namespace graphsolve {

/// What `Spmv::automatic` means for these row lengths. Both choices repeat bit for bit.
Spmv choose_spmv(Count rows, Count nonzeros, Count longest_row);

/// A square sparse matrix in an executor's memory. If that has a network, it is this rank's rows of one.
class CsrOperator final : public RowOperator {
 public:
  /// Records the kernels that write the values of a matrix.
  using RecordValues = std::function<void(Recorder&, const DeviceCsr&)>;

  CsrOperator(Executor& executor, const CsrArrays& arrays, Spmv spmv = Spmv::automatic);
  /// The matrix is copied, and cannot be read again.
  CsrOperator(Executor& executor, const SparseMatrix& matrix, NullSpace null_space = NullSpace::none,
              Spmv spmv = Spmv::automatic);
  /// Another form of `source`, which must outlive it: a grid's entries, or a matrix's rows in another order. It
  /// has the source's null space, and its traits name the source's rows.
  /// Row n of a matrix's copy is the source's row `order[n]`.
  CsrOperator(const LinearOperator& source, DeviceCsr pattern, RecordValues record_values,
              const Index* order = nullptr, std::unique_ptr<RowShare> share = nullptr);

  void record_refresh(Recorder& rec, Verdict* verdict) const override;
  void record_apply(Recorder& rec, View<const double> x, View<double> y) const override;
  static double bytes(Count rows, Count nonzeros) { return csr_bytes(rows, nonzeros); }

  /// What new values have made invalid.
  enum class Moved {
    nothing,
    source,   ///< recorded refreshes, which read the old array
    values,   ///< all recorded programs
    regions,  ///< those, and whatever was planned for this operator
  };
  /// Refreshes at once from another array, for the same pattern. Bad values change nothing.
  Moved set_values(const InputArray& values);
  /// It must follow `set_values`.
  Moved follow_regions();
  /// See MatrixRegions.
  bool needs_left_null_vector() const { return regions_ && regions_->needs_left_null_vector(); }
  Moved take_left_null_vector(Buffer<double> weights);
  NearlySealed find_nearly_sealed() const {
    return regions_ ? regions_->find_nearly_sealed(view()) : NearlySealed();
  }
  /// Whether it has sealed regions that are projected one by one. It waits for the device.
  bool has_separate_regions() const;
  NullSpace null_space() const { return null_space_; }

  const RowScales* record_row_scales(Recorder& /*rec*/, RowScales* /*place*/) const override {
    return &survey()->scales;
  }
  Imprecision imprecision() const override { return {0, &survey()->largest_error}; }

  bool can_refresh() const override {
    return derived_from_ != nullptr ? derived_from_->can_refresh() : can_refresh_;
  }
  AnyProduct record_apply_dot(Recorder& rec, const AnyDirection& p, View<double> q,
                              double* curvature) const override;

  CsrView<double> view() const { return matrix_.view(); }
  /// Preconditioners take this view, in which the few rows that are far longer than the rest appear empty.
  CsrView<double> sparse_rows() const;
  bool has_dense_rows() const { return longest_row_ > sparse_rows().longest; }
  bool has_short_rows() const { return choose_spmv(size(), nonzeros(), longest_row_) == Spmv::fused; }
  Count nonzeros() const { return matrix_.nonzeros(); }
  /// It waits for the device.
  SparseMatrix download() const;
  /// It returns null on a rank that is alone.
  const RowShare* share() const { return share_.get(); }
  /// It is never `automatic`. Reproducible programs always take our own kernel.
  Spmv spmv() const { return library_product_ ? Spmv::cusparse : Spmv::fused; }

  /// The survey of the last refresh is in device memory.
  const RowSurvey* survey() const { return original_ != nullptr ? original_->survey() : survey_.data(); }
  /// It looks at the present values, and waits for the device.
  MatrixTraits traits() const;

 private:
  void plan(const CsrArrays& arrays, Spmv spmv);
  void point_kernels_at_values(Spmv spmv);
  bool uses_library(const Recorder& rec) const { return library_product_ && !rec.is_reproducible(); }

  Communicator* ranks() const { return share_ ? &share_->network->communicator() : nullptr; }
  Layout vectors() const;

  DeviceCsr matrix_;
  std::unique_ptr<RowShare> share_;
  /// It counts the entries of all ranks.
  Count all_nonzeros_ = 0;
  Count longest_row_ = 0;
  int index_base_ = 0;
  NullSpace null_space_ = NullSpace::none;
  std::optional<MatrixRegions> regions_;
  /// It is empty if the values are used in place.
  RecordValues record_values_;
  RealView<const void> source_;
  bool can_refresh_ = false;
  const LinearOperator* derived_from_ = nullptr;
  /// It is set if this is a reordered copy.
  const CsrOperator* original_ = nullptr;
  SealedRegions reordered_regions_;
  Buffer<RowSurvey> survey_;
  VectorFunction library_product_;
  Buffer<double> library_input_;
};

}  // namespace graphsolve
