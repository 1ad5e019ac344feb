#include "preconditioner.hpp"

#include <fmt/format.h>
#include <graphsolve/mpi.hpp>

#include <algorithm>
#include <sstream>

#include "calls.hpp"

namespace graphsolve::petsc {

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

Options Preconditioner::load_options(Mat matrix) const {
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
  add_hints(matrix, positions, options);
  return options;
}

PCFailedReason Preconditioner::set_up(Mat matrix, bool keeps_pattern) {
  remark_.clear();
  if (settings != built_with_) solver_.reset();
  const bool is_unchanged = std::exchange(has_read_pattern_, false) && keeps_pattern;
  PCFailedReason reason = PC_NOERROR;
  rows_.lend(matrix, is_unchanged, [&](CsrArrays rows, bool has_new_pattern) {
    has_read_pattern_ = true;
    if (has_new_pattern) solver_.reset();
    const Options options = solver_ ? Options() : load_options(matrix);
    rows.null_space = null_space_of(matrix);
    reason = failure_of(PC_SETUP_ERROR, [&] {
      if (solver_) {
        solver_->update_values(rows.values);
        ++refreshes_;
      } else {
        build(rows, options);
      }
      return PC_NOERROR;
    });
  });
  // After bad values a solver keeps its old matrix, whose answers are no longer wanted.
  if (reason != PC_NOERROR) solver_.reset();
  return reason;
}

void Preconditioner::build(const CsrArrays& rows, const Options& options) {
  if (has_ranks()) {
    Options placed = options;
    placed.device = device_for_rank(graphsolve_mpi_ranks(comm_), options.device);
    solver_.emplace(graphsolve_mpi_ranks(comm_), rows, placed);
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

  PetscInt size = 0;
  const PetscScalar* in = nullptr;
  PetscScalar* out = nullptr;
  check(VecGetLocalSize(z, &size));
  check(VecGetArrayRead(r, &in));
  const AtExit restore_r([&] { return VecRestoreArrayRead(r, &in); });
  check(VecGetArrayWrite(z, &out));
  const AtExit restore_z([&] { return VecRestoreArrayWrite(z, &out); });

  const PCFailedReason reason = failure_of(PC_SUBPC_ERROR, [&] {
    if (!solver_) return PC_SETUP_ERROR;
    if (!settings.applies_cycle) return solve(*solver_, in, out, right != nullptr);
    solver_->precondition(in, out);
    return PC_NOERROR;
  });
  // PETSc's methods look for a failed reason only when a norm is not finite.
  if (reason != PC_NOERROR) std::fill_n(out, size, std::numeric_limits<double>::infinity());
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
