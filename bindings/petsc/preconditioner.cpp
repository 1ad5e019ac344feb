#include "preconditioner.hpp"

#include <fmt/format.h>
#include <graphsolve/mpi.hpp>
#include <petsc/private/petscimpl.h>

#include <limits>
#include <sstream>

#include "calls.hpp"

namespace graphsolve::petsc {
namespace {

std::pair<PetscObjectId, PetscObjectState> version_of(Mat matrix) {
  return {object_of(matrix)->id, object_of(matrix)->state};
}

}  // namespace

bool Preconditioner::has_ranks() const { return graphsolve_mpi_ranks(comm_).count > 1; }

template <class Work>
PCFailedReason Preconditioner::failure_of(PCFailedReason reason, const Work& work) {
  // The kernels find bad values by computing with them, which -fp_trap would take for a fault.
  check(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
  const AtExit restore_traps(PetscFPTrapPop);
  try {
    return work();
  } catch (const Error& error) {
    remark_ = error.what();
    return dynamic_cast<const OutOfMemory*>(&error) != nullptr ? PC_FACTOR_OUTMEMORY : reason;
  }
}

Options Preconditioner::load_options() const {
  Options options;
  const auto load = [&] {
    if (!settings.config.empty()) options = Options::load(settings.config);
  };
  if (has_ranks()) {
    together(graphsolve_mpi_ranks(comm_), load);
  } else {
    load();
  }
  options.rtol = settings.rtol.value_or(options.rtol);
  return options;
}

Place Preconditioner::place_for(Mat matrix) const {
  const Device& wanted = options_.device;
  const auto runs_on_gpu = [&] {
    return solver_ ? solver_->is_on_gpu() : wanted.kind == DeviceKind::gpu || wanted.is_gpu();
  };
  const bool shares_gpu = place_of(matrix) == Place::gpu && wanted.ordinal == Device::current && runs_on_gpu();
  // PETSc may bind the matrix to the CPU on some ranks only.
  return on_any_rank(!shares_gpu, comm_) ? Place::host : Place::gpu;
}

PCFailedReason Preconditioner::set_up(Mat matrix, bool keeps_pattern) {
  remark_.clear();
  // PETSc counts some conversions as a change of their source, and would set up again in every application.
  matrix_version_ = version_of(matrix);
  const AtExit restore_state([&] { object_of(matrix)->state = matrix_version_.second; });
  if (settings != built_with_) solver_.reset();
  if (!solver_) options_ = load_options();
  if (const Place place = place_for(matrix); std::exchange(matrix_place_, place) != place) forget_matrix();
  const bool is_unchanged = std::exchange(has_read_pattern_, false) && keeps_pattern;
  PCFailedReason reason = PC_NOERROR;
  rows_.lend(matrix, matrix_place_, is_unchanged, [&](CsrArrays rows, bool has_new_pattern) {
    has_read_pattern_ = true;
    if (has_new_pattern) solver_.reset();
    rows.null_space = null_space_of(matrix);
    reason = failure_of(PC_SETUP_ERROR, [&] {
      if (solver_) {
        solver_->update_values(rows.values);
        ++refreshes_;
      } else {
        build(matrix, rows);
      }
      return PC_NOERROR;
    });
  });
  // After bad values a solver keeps its old matrix, whose answers are no longer wanted.
  if (reason != PC_NOERROR) solver_.reset();
  return reason;
}

void Preconditioner::build(Mat matrix, const CsrArrays& rows) {
  Options options = options_;
  add_hints(matrix, positions, options);
  if (has_ranks()) {
    // For its CUDA types PETSc has already chosen this rank's GPU.
    if (matrix_place_ == Place::host)
      options.device = device_for_rank(graphsolve_mpi_ranks(comm_), options.device);
    solver_.emplace(graphsolve_mpi_ranks(comm_), rows, options);
  } else {
    solver_.emplace(rows, options);
  }
  built_with_ = settings;
  ++builds_;
}

PCFailedReason Preconditioner::apply(Mat matrix, Vec r, Vec z) {
  MatNullSpace right = nullptr;
  MatNullSpace left = nullptr;
  check(MatGetNullSpace(matrix, &right));
  check(MatGetTransposeNullSpace(matrix, &left));
  // The outer method's residuals drift out of the range as they shrink, and no solve could remove that part.
  Vec consistent = nullptr;
  const AtExit destroy_copy([&] { return VecDestroy(&consistent); });
  if (left != nullptr) {
    check(VecDuplicate(r, &consistent));
    check(VecCopy(r, consistent));
    check(MatNullSpaceRemove(left, consistent));
    r = consistent;
  }

  PCFailedReason reason = PC_SETUP_ERROR;
  const bool are_on_gpu = place_of(r) == Place::gpu && place_of(z) == Place::gpu;
  vector_place_ = are_on_gpu ? matrix_place_ : Place::host;
  lend_vectors(r, z, vector_place_, [&](const double* in, double* out) {
    if (!solver_) return;
    reason = failure_of(PC_SUBPC_ERROR, [&] {
      if (!settings.applies_cycle) return solve(*solver_, in, out, right != nullptr);
      solver_->precondition(in, out);
      // This waits, as PETSc may go on in a stream of its own.
      static_cast<void>(solver_->result());
      return PC_NOERROR;
    });
  });
  // PETSc's methods look for a failed reason only when a norm is not finite.
  if (reason != PC_NOERROR) fill(z, std::numeric_limits<double>::infinity());
  return reason;
}

PCFailedReason Preconditioner::solve(Solver& solver, const double* r, double* z, bool expects_null_space) {
  const SolveResult result = solver.solve(r, z, {.start_from_zero = true});
  last_ = result;
  remark_ = solver.explain(result);
  if (outer == OuterMethod::flexible) {
    const bool helps = result.status == Status::max_iterations || result.relative_residual < 1;
    if (helps) return PC_NOERROR;
  }
  if (!is_success(result.status)) return PC_SUBPC_ERROR;
  // A least-squares answer is right only for a program that knows its matrix to be singular.
  if (outer == OuterMethod::none && !expects_null_space && result.projected_out > solver.options().rtol) {
    remark_ = fmt::format(
        "the matrix is singular, and {:.2g} of b is outside its range; MatSetNullSpace accepts that",
        result.projected_out);
    return PC_SUBPC_ERROR;
  }
  return PC_NOERROR;
}

bool Preconditioner::has_lost_values(Mat matrix) const {
  return matrix_place_ == Place::gpu && version_of(matrix) != matrix_version_;
}

void Preconditioner::forget_matrix() {
  solver_.reset();
  has_read_pattern_ = false;
}

std::vector<std::string> Preconditioner::describe() const {
  std::vector<std::string> lines{settings.applies_cycle ? "an application is one cycle of the preconditioner"
                                                        : "an application is a whole solve"};
  if (!settings.config.empty()) lines.push_back("configuration: " + settings.config);
  if (solver_) {
    if (!settings.applies_cycle) lines.front() += fmt::format(", to rtol={}", solver_->options().rtol);
    lines.push_back(fmt::format("device: {}", solver_->is_on_gpu() ? "GPU" : "CPU"));
    if (solver_->is_on_gpu()) {
      const auto way = [](Place place) { return place == Place::gpu ? "in place" : "copied"; };
      lines.back() +=
          fmt::format(", with the matrix {} and the vectors {}", way(matrix_place_), way(vector_place_));
    }
    lines.push_back("choice: " + solver_->choice());
    for (int number = 0; const MatrixLevel& level : solver_->levels())
      lines.push_back(fmt::format("level {}: rows={}, nonzeros={}", number++, level.rows, level.nonzeros));
  }
  lines.push_back(fmt::format("builds={}, refreshes={}", builds_, refreshes_));
  if (last_) {
    lines.push_back(fmt::format("last solve: {}, iterations={}, relative residual={:.3g}",
                                name_of(last_->status), last_->iterations, last_->relative_residual));
  }
  std::istringstream remarks(remark_);
  for (std::string line; std::getline(remarks, line);) lines.push_back("note: " + line);
  return lines;
}

}  // namespace graphsolve::petsc
