#include "arrays.hpp"

#include <algorithm>

#include "calls.hpp"

#define GRAPHSOLVE_PETSC_LENDS_GPU_ARRAYS PETSC_VERSION_GE(3, 18, 0)

#if GRAPHSOLVE_PETSC_LENDS_GPU_ARRAYS
#include <petscdevice.h>
#endif

namespace graphsolve::petsc {

#if GRAPHSOLVE_PETSC_LENDS_GPU_ARRAYS
namespace {

template <class Object>
Place place_by_type(Object object, const char* sequential, const char* parallel,
                    PetscErrorCode (*ask_if_bound)(Object, PetscBool*)) {
  PetscBool is_cuda = PETSC_FALSE;
  PetscBool is_bound = PETSC_FALSE;
  check(PetscObjectTypeCompareAny(object_of(object), &is_cuda, sequential, parallel, ""));
  check(ask_if_bound(object, &is_bound));
  return is_cuda == PETSC_TRUE && is_bound == PETSC_FALSE ? Place::gpu : Place::host;
}

/// PETSc's stream need not be one that CUDA's default stream waits for.
void wait_for_petsc() {
  PetscDeviceContext context = nullptr;
  check(PetscDeviceContextGetCurrentContext(&context));
  check(PetscDeviceContextSynchronize(context));
}

}  // namespace

Place place_of(Mat matrix) {
  return place_by_type(matrix, MATSEQAIJCUSPARSE, MATMPIAIJCUSPARSE, MatBoundToCPU);
}
Place place_of(Vec vector) { return place_by_type(vector, VECSEQCUDA, VECMPICUDA, VecBoundToCPU); }
#else
Place place_of(Mat /*matrix*/) { return Place::host; }
Place place_of(Vec /*vector*/) { return Place::host; }
#endif

void lend_values(Mat matrix, [[maybe_unused]] Place place, const std::function<void(const double*)>& use) {
#if GRAPHSOLVE_PETSC_LENDS_GPU_ARRAYS
  if (place == Place::gpu) {
    PetscScalar* values = nullptr;
    check(MatSeqAIJGetCSRAndMemType(matrix, nullptr, nullptr, &values, nullptr));
    wait_for_petsc();
    use(values);
    return;
  }
#endif
  const PetscScalar* values = nullptr;
  check(MatSeqAIJGetArrayRead(matrix, &values));
  const AtExit restore([&] { return MatSeqAIJRestoreArrayRead(matrix, &values); });
  use(values);
}

void lend_vectors(Vec r, Vec z, [[maybe_unused]] Place place,
                  const std::function<void(const double* r, double* z)>& use) {
  const PetscScalar* in = nullptr;
  PetscScalar* out = nullptr;
#if GRAPHSOLVE_PETSC_LENDS_GPU_ARRAYS
  if (place == Place::gpu) {
    check(VecGetArrayReadAndMemType(r, &in, nullptr));
    const AtExit restore_r([&] { return VecRestoreArrayReadAndMemType(r, &in); });
    check(VecGetArrayWriteAndMemType(z, &out, nullptr));
    const AtExit restore_z([&] { return VecRestoreArrayWriteAndMemType(z, &out); });
    wait_for_petsc();
    use(in, out);
    return;
  }
#endif
  check(VecGetArrayRead(r, &in));
  const AtExit restore_r([&] { return VecRestoreArrayRead(r, &in); });
  check(VecGetArrayWrite(z, &out));
  const AtExit restore_z([&] { return VecRestoreArrayWrite(z, &out); });
  use(in, out);
}

void fill(Vec vector, double value) {
  PetscInt size = 0;
  PetscScalar* values = nullptr;
  check(VecGetLocalSize(vector, &size));
  check(VecGetArrayWrite(vector, &values));
  std::fill_n(values, size, value);
  check(VecRestoreArrayWrite(vector, &values));
}

}  // namespace graphsolve::petsc
