#pragma once

#include "solver/krylov/preconditioner.hpp"
#include "solver/operators/csr/csr_operator.hpp"

namespace graphsolve {

/// Lets up to `pack_width` solves by CG or BiCGSTAB share each pass over a matrix and its preconditioner. Each
/// is recorded as usual, but with stand-ins for the two that only note what they are asked for.
class SharedPasses {
 public:
  /// Both must outlive it, and `m` must have planned for columns.
  SharedPasses(const CsrOperator& a, const Preconditioner& m);

  using RecordColumn = std::function<void(Recorder&, int column, const LinearOperator&, const Preconditioner&)>;
  Program record(int columns, const RecordColumn& record_column) const;

 private:
  const CsrOperator& a_;
  const Preconditioner& m_;
  /// For each column, r and z in FP32.
  Buffer<float> narrow_;
  Buffer<RowPack<double>> operand_;
  Buffer<Flag> flags_;
};

}  // namespace graphsolve
