#pragma once

#include <graphsolve/errors.hpp>
#include <petscsys.h>

#include <exception>
#include <type_traits>
#include <utility>

// PETSc reports errors by codes, and GraphSolve by exceptions. These turn each into the other.
namespace graphsolve::petsc {

static_assert(std::is_same_v<PetscScalar, double>, "GraphSolve needs a PETSc whose scalars are real doubles");

/// PETSc has already recorded its message.
struct PetscFailure {
  PetscErrorCode code;
};

inline void check(PetscErrorCode code) {
  if (code != PetscErrorCode{}) throw PetscFailure{code};  // NOLINT(bugprone-std-exception-baseclass)
}

/// The cast that PETSc's own functions expect.
template <class Handle>
PetscObject object_of(Handle handle) {
  return reinterpret_cast<PetscObject>(handle);
}

inline bool on_any_rank(bool holds, MPI_Comm comm) {
  int flag = static_cast<int>(holds);
  if (MPI_Allreduce(MPI_IN_PLACE, &flag, 1, MPI_INT, MPI_MAX, comm) != MPI_SUCCESS)
    throw MachineError("MPI_Allreduce failed");
  return flag != 0;
}

/// Every function that PETSc calls runs through this, so that no exception crosses into C.
template <class Work>
PetscErrorCode called_by_petsc(MPI_Comm comm, const Work& work) noexcept {
  const auto raise = [&](const char* message) {
    return PetscError(comm, __LINE__, "graphsolve", __FILE__, PETSC_ERR_LIB, PETSC_ERROR_INITIAL, "%s",
                      message);
  };
  try {
    work();
    return {};
  } catch (const PetscFailure& failure) {
    return failure.code;
  } catch (const std::exception& error) {
    return raise(error.what());
  } catch (...) {
    return raise("an unknown exception");
  }
}

/// Gives back what PETSc has lent, also when an exception passes.
template <class Undo>
class AtExit {
 public:
  explicit AtExit(Undo undo) : undo_(std::move(undo)) {}
  AtExit(const AtExit&) = delete;
  AtExit& operator=(const AtExit&) = delete;
  ~AtExit() { static_cast<void>(undo_()); }

 private:
  Undo undo_;
};

}  // namespace graphsolve::petsc
