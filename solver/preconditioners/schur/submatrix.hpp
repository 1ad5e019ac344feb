#pragma once

#include "solver/linalg/sparse_matrix.hpp"
#include "solver/preconditioners/schur/schur_kernels.hpp"

namespace graphsolve {

/// Some rows and columns of a matrix, sorted and without duplicates. A refresh gathers its values again.
class Submatrix {
 public:
  struct Choice {
    /// The rows have their numbers in the original.
    std::span<const Index> rows;
    Index width;
    /// The new column of the original's entry in a row and a column, or `nowhere`.
    std::function<Index(Index row, Index column)> column_of;
    /// It may be empty, or mark the original's rows whose diagonal counts twice.
    std::vector<bool> is_doubled{};
  };

  Submatrix() = default;
  /// A diagonal entry that the choice takes gets a place, even if the original stores none.
  Submatrix(Executor& executor, const PatternView& on_host, const Choice& choice);

  void record_gather(Recorder& rec, const double* originals) const {
    rec.run(matrix_.nonzeros(), GatherEntries{sources_.view(), originals, matrix_.values.data()});
  }
  const DeviceCsr& matrix() const { return matrix_; }

 private:
  DeviceCsr matrix_, sources_;
};

}  // namespace graphsolve
