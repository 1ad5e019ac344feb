/* A PETSc program that knows nothing of GraphSolve. For n = 0, 1, ... it solves the matrix in An.bin with the
   vector in bn.bin, writes xn.bin, and prints PETSc's verdict and the milliseconds taken. */
#include <petscksp.h>
#include <petsctime.h>

#define CHECK(call) CHKERRABORT(PETSC_COMM_WORLD, call)

/* Null if there is no such file to read. */
static PetscViewer open_file(const char* stem, int number, PetscFileMode mode) {
  char name[64];
  PetscBool exists = PETSC_FALSE;
  PetscViewer file = NULL;
  CHECK(PetscSNPrintf(name, sizeof(name), "%s%d.bin", stem, number));
  CHECK(PetscTestFile(name, 'r', &exists));
  if (exists || mode == FILE_MODE_WRITE) CHECK(PetscViewerBinaryOpen(PETSC_COMM_WORLD, name, mode, &file));
  return file;
}

static Mat load_matrix(int step) {
  PetscViewer file = open_file("A", step, FILE_MODE_READ);
  if (file == NULL) return NULL;
  Mat a = NULL;
  CHECK(MatCreate(PETSC_COMM_WORLD, &a));
  CHECK(MatSetFromOptions(a));
  CHECK(MatLoad(a, file));
  CHECK(PetscViewerDestroy(&file));
  return a;
}

static Vec load_vector(Mat a, const char* stem, int number) {
  PetscViewer file = open_file(stem, number, FILE_MODE_READ);
  if (file == NULL) return NULL;
  Vec vector = NULL;
  CHECK(MatCreateVecs(a, &vector, NULL));
  CHECK(VecLoad(vector, file));
  CHECK(PetscViewerDestroy(&file));
  return vector;
}

static PetscBool is_set(const char* option) {
  PetscBool value = PETSC_FALSE;
  CHECK(PetscOptionsGetBool(NULL, NULL, option, &value, NULL));
  return value;
}

static void attach_space(Mat a, const char* stem, PetscBool constant,
                         PetscErrorCode (*attach)(Mat, MatNullSpace)) {
  Vec vectors[6];
  int count = 0;
  for (; count < 6; ++count) {
    vectors[count] = load_vector(a, stem, count);
    if (vectors[count] == NULL) break;
  }
  if (count == 0 && !constant) return;
  MatNullSpace space = NULL;
  CHECK(MatNullSpaceCreate(PETSC_COMM_WORLD, constant, count, vectors, &space));
  CHECK(attach(a, space));
  CHECK(MatNullSpaceDestroy(&space));
  while (count > 0) CHECK(VecDestroy(&vectors[--count]));
}

static void give_coordinates(KSP ksp, Mat a) {
  Vec coordinates = load_vector(a, "coordinates", 0);
  if (coordinates == NULL) return;
  PC pc = NULL;
  PetscInt size = 0;
  PetscInt dimensions = 0;
  PetscScalar* values = NULL;
  CHECK(KSPGetPC(ksp, &pc));
  CHECK(VecGetLocalSize(coordinates, &size));
  CHECK(MatGetBlockSize(a, &dimensions));
  CHECK(VecGetArray(coordinates, &values));
  CHECK(PCSetCoordinates(pc, dimensions, size / dimensions, values));
  CHECK(VecRestoreArray(coordinates, &values));
  CHECK(VecDestroy(&coordinates));
}

/* A step without a file of its own keeps the matrix. */
static void take_matrix(KSP ksp, Mat* a, int step) {
  Mat next = load_matrix(step);
  if (next == NULL) return;
  if (*a != NULL && is_set("-in_place")) {
    CHECK(MatCopy(next, *a, SAME_NONZERO_PATTERN));
    CHECK(MatDestroy(&next));
    return;
  }
  CHECK(MatDestroy(a));
  *a = next;
  if (is_set("-bind_to_cpu")) CHECK(MatBindToCPU(next, PETSC_TRUE));
  attach_space(next, "null", is_set("-constant_null_space"), MatSetNullSpace);
  attach_space(next, "null", is_set("-constant_null_space"), MatSetTransposeNullSpace);
  attach_space(next, "near_null", PETSC_FALSE, MatSetNearNullSpace);
  if (is_set("-resize")) CHECK(KSPReset(ksp));
  CHECK(KSPSetOperators(ksp, next, next));
  give_coordinates(ksp, next);
}

static void solve(KSP ksp, Vec b, int step) {
  Vec x = NULL;
  PetscLogDouble start = 0;
  PetscLogDouble end = 0;
  CHECK(VecDuplicate(b, &x));
  CHECK(VecSet(x, 0));
  CHECK(PetscBarrier((PetscObject)ksp));
  CHECK(PetscTime(&start));
  CHECK(KSPSolve(ksp, b, x));
  CHECK(PetscTime(&end));

  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iterations = 0;
  CHECK(KSPGetConvergedReason(ksp, &reason));
  CHECK(KSPGetIterationNumber(ksp, &iterations));
  CHECK(PetscPrintf(PETSC_COMM_WORLD, "step %s %d %.3f\n", KSPConvergedReasons[reason], (int)iterations,
                    1000 * (end - start)));
  PetscViewer file = open_file("x", step, FILE_MODE_WRITE);
  CHECK(VecView(x, file));
  CHECK(PetscViewerDestroy(&file));
  CHECK(VecDestroy(&x));
}

int main(int count, char** arguments) {
  if (PetscInitialize(&count, &arguments, NULL, NULL) != 0) return 1;
  KSP ksp = NULL;
  Mat a = NULL;
  CHECK(KSPCreate(PETSC_COMM_WORLD, &ksp));
  CHECK(KSPSetFromOptions(ksp));
  for (int step = 0;; ++step) {
    take_matrix(ksp, &a, step);
    Vec b = load_vector(a, "b", step);
    if (b == NULL) break;
    solve(ksp, b, step);
    CHECK(VecDestroy(&b));
  }
  CHECK(KSPDestroy(&ksp));
  CHECK(MatDestroy(&a));
  return (int)PetscFinalize();
}
