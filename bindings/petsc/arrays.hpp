#pragma once

#include <petscmat.h>

#include <functional>

// Lends the values of PETSc's vectors and matrices, where they lie or as copies on the host.
namespace graphsolve::petsc {

enum class Place { host, gpu };

/// It is `gpu` for the CUDA types, unless they are bound to the CPU, or PETSc is too old to lend them.
Place place_of(Mat matrix);
Place place_of(Vec vector);

/// The matrix is sequential AIJ. On the GPU its values stay where they are until the matrix changes.
void lend_values(Mat matrix, Place place, const std::function<void(const double*)>& use);

/// `use` must fill z, and wait for that.
void lend_vectors(Vec r, Vec z, Place place, const std::function<void(const double* r, double* z)>& use);

/// Unlike VecSet, it takes any value and need not be collective.
void fill(Vec vector, double value);

}  // namespace graphsolve::petsc
