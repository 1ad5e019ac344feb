#pragma once

#include <graphsolve/solver.hpp>
#include <petscksp.h>

#include <optional>
#include <utility>

#include "hints.hpp"
#include "own_rows.hpp"

namespace graphsolve::petsc {

/// What PETSc's command line says.
struct Settings {
  std::string config;
  /// This tolerance replaces the configuration's.
  std::optional<double> rtol;
  bool applies_cycle = false;

  friend bool operator==(const Settings&, const Settings&) = default;
};

/// The method outside decides which inexact solves are failures.
enum class OuterMethod {
  none,      ///< our answer is the user's
  trusting,  ///< it takes us for a fixed operator, so its residual is only as true as our solves
  flexible,  ///< it watches the true residual, and needs only progress
};

/// What stands behind a PC of the type `graphsolve`. `set_up`, `apply` and `forget_matrix` are collective. What
/// GraphSolve cannot do with a matrix or a vector is returned as a reason, and `remark` then says why.
class Preconditioner {
 public:
  explicit Preconditioner(MPI_Comm comm) : comm_(comm) {}

  Settings settings;
  NodePositions positions;
  OuterMethod outer = OuterMethod::none;

  /// Throws InputError for a bad configuration.
  PCFailedReason set_up(Mat matrix, bool keeps_pattern);
  PCFailedReason apply(Mat matrix, Vec r, Vec z);
  void forget_matrix();

  bool has_matrix() const { return solver_.has_value(); }
  /// Whether the matrix has changed or been replaced since its values were taken in place.
  bool has_lost_values(Mat matrix) const;
  const std::string& remark() const { return remark_; }
  std::vector<std::string> describe() const;

 private:
  bool has_ranks() const;
  Options load_options() const;
  Place place_for(Mat matrix) const;
  void build(Mat matrix, const CsrArrays& rows);
  PCFailedReason solve(Solver& solver, const double* r, double* z, bool expects_null_space);
  template <class Work>
  PCFailedReason failure_of(PCFailedReason reason, const Work& work);

  MPI_Comm comm_;
  OwnRows rows_;
  bool has_read_pattern_ = false;
  /// These options lack the matrix's hints.
  Options options_;
  /// Where the solver reads the matrix, and where it read the last vectors.
  Place matrix_place_ = Place::host, vector_place_ = Place::host;
  std::pair<PetscObjectId, PetscObjectState> matrix_version_;
  std::optional<Solver> solver_;
  Settings built_with_;
  std::optional<SolveResult> last_;
  std::string remark_;
  std::int64_t builds_ = 0, refreshes_ = 0;
};

}  // namespace graphsolve::petsc
