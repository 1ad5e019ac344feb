// Registers the preconditioner type `graphsolve` when PETSc opens this library.
#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

#include <array>

#include "calls.hpp"
#include "preconditioner.hpp"

namespace graphsolve::petsc {
namespace {

template <class Work>
PetscErrorCode with_own(PC pc, const Work& work) {
  return called_by_petsc(PetscObjectComm(object_of(pc)),
                         [&] { work(*static_cast<Preconditioner*>(pc->data)); });
}

void report(PC pc, const Preconditioner& own, PCFailedReason reason) {
  pc->failedreason = reason;
  if (!own.remark().empty())
    check(PetscInfo_Private("graphsolve", object_of(pc), "%s\n", own.remark().c_str()));
  if (reason != PC_NOERROR && pc->erroriffailure == PETSC_TRUE) throw Error(own.remark());
}

// The macros of PETSc's options need the name, whose type differs between versions.
// NOLINTNEXTLINE(readability-identifier-naming)
PetscErrorCode read_options(PC pc, auto PetscOptionsObject) {
  return with_own(pc, [&](Preconditioner& own) {
    Settings& settings = own.settings;
    PetscBool is_given = PETSC_FALSE;
    std::array<char, PETSC_MAX_PATH_LEN> file{};
    check(PetscOptionsString("-pc_graphsolve_config", "A YAML file with the sections solver and execution",
                             "None", settings.config.c_str(), file.data(), file.size(), &is_given));
    if (is_given == PETSC_TRUE && file[0] == '\0')
      throw InputError("-pc_graphsolve_config needs the name of a file");
    if (is_given == PETSC_TRUE) settings.config = file.data();

    double rtol = settings.rtol.value_or(Options().rtol);
    check(PetscOptionsReal("-pc_graphsolve_rtol", "The relative tolerance of each solve", "None", rtol, &rtol,
                           &is_given));
    if (is_given == PETSC_TRUE) settings.rtol = rtol;

    constexpr std::array ways{"solve", "cycle"};
    PetscInt way = settings.applies_cycle ? 1 : 0;
    check(PetscOptionsEList("-pc_graphsolve_apply", "What one application is", "None", ways.data(), ways.size(),
                            ways.at(way), &way, nullptr));
    settings.applies_cycle = way == 1;
  });
}

PetscErrorCode set_up(PC pc) {
  return with_own(pc, [&](Preconditioner& own) {
    report(pc, own, own.set_up(pc->pmat, pc->flag == SAME_NONZERO_PATTERN));
  });
}

OuterMethod kind_of(KSP ksp) {
  PetscBool is_absent = PETSC_FALSE;
  PetscBool is_flexible = PETSC_FALSE;
  KSPNormType norm = KSP_NORM_NONE;
  check(PetscObjectTypeCompareAny(object_of(ksp), &is_absent, KSPPREONLY, "none", ""));
  check(PetscObjectTypeCompareAny(object_of(ksp), &is_flexible, KSPFGMRES, KSPPIPEFGMRES, KSPGCR, KSPPIPEGCR,
                                  KSPFCG, KSPPIPEFCG, KSPFBCGS, KSPFBCGSR, KSPRICHARDSON, ""));
  check(KSPGetNormType(ksp, &norm));
  if (is_absent == PETSC_TRUE) return OuterMethod::none;
  return is_flexible == PETSC_TRUE && norm == KSP_NORM_UNPRECONDITIONED ? OuterMethod::flexible
                                                                        : OuterMethod::trusting;
}

PetscErrorCode begin_solve(PC pc, KSP ksp, Vec /*b*/, Vec /*x*/) {
  return with_own(pc, [&](Preconditioner& own) {
    own.outer = kind_of(ksp);
    if (pc->failedreason == PC_NOERROR) return;
    // PETSc keeps a failure, and would end the next solve with it before it looked at new values or a new b.
    check(PCSetUp(pc));
    if (!own.has_matrix()) return;
    pc->failedreason = PC_NOERROR;
    ksp->reason = KSP_CONVERGED_ITERATING;
  });
}

PetscErrorCode apply(PC pc, Vec r, Vec z) {
  return with_own(pc, [&](Preconditioner& own) {
    // PETSc skips the set-up of a preconditioner that is reused, but values that were read in place are gone.
    if (own.has_lost_values(pc->pmat)) own.set_up(pc->pmat, false);
    report(pc, own, own.apply(pc->pmat, r, z));
  });
}

PetscErrorCode view(PC pc, PetscViewer viewer) {
  return with_own(pc, [&](const Preconditioner& own) {
    PetscBool is_text = PETSC_FALSE;
    check(PetscObjectTypeCompare(object_of(viewer), PETSCVIEWERASCII, &is_text));
    if (is_text == PETSC_FALSE) return;
    for (const std::string& line : own.describe())
      check(PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str()));
  });
}

PetscErrorCode set_coordinates(PC pc, PetscInt dimensions, PetscInt nodes, PetscReal* values) {
  return with_own(pc, [&](Preconditioner& own) {
    own.positions = {dimensions, {values, values + std::int64_t{dimensions} * nodes}};
  });
}

PetscErrorCode reset(PC pc) {
  return with_own(pc, [](Preconditioner& own) { own.forget_matrix(); });
}

PetscErrorCode destroy(PC pc) {
  delete static_cast<Preconditioner*>(std::exchange(pc->data, nullptr));
  return PetscObjectComposeFunction(object_of(pc), "PCSetCoordinates_C", nullptr);
}

PetscErrorCode create(PC pc) {
  MPI_Comm comm = PetscObjectComm(object_of(pc));
  return called_by_petsc(comm, [&] {
    pc->data = new Preconditioner(comm);
#if PETSC_VERSION_LT(3, 18, 0)
    pc->ops->setfromoptions = [](auto items, PC own) { return read_options(own, items); };
#else
    pc->ops->setfromoptions = [](PC own, auto items) { return read_options(own, items); };
#endif
    pc->ops->setup = set_up;
    pc->ops->presolve = begin_solve;
    pc->ops->apply = apply;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    check(PetscObjectComposeFunction(object_of(pc), "PCSetCoordinates_C", set_coordinates));
  });
}

}  // namespace
}  // namespace graphsolve::petsc

// NOLINTNEXTLINE(readability-identifier-naming): PETSc derives the name from the library's.
extern "C" GRAPHSOLVE_API PetscErrorCode PetscDLLibraryRegister_graphsolve_petsc() {
  return PCRegister("graphsolve", graphsolve::petsc::create);
}
