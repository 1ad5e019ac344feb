/* The C interface. Each function mirrors one in solver.hpp, options.hpp or array.hpp, which say more. */
#pragma once

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <stdint.h>

#include "graphsolve/export.h"
#include "graphsolve/ranks.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a function returns. For any but GRAPHSOLVE_OK, graphsolve_last_error says why. */
typedef enum {
  GRAPHSOLVE_OK = 0,
  GRAPHSOLVE_NOT_SOLVED = 1, /* the solve ran; its result has the status */
  GRAPHSOLVE_INPUT_ERROR = 2,
  GRAPHSOLVE_MACHINE_ERROR = 3,
  GRAPHSOLVE_OUT_OF_MEMORY = 4,
  GRAPHSOLVE_CALLBACK_ERROR = 5
} graphsolve_code;

/* Why a solve stopped. The first two are successes. */
typedef enum {
  GRAPHSOLVE_CONVERGED,
  GRAPHSOLVE_ROUNDING_LIMIT,
  GRAPHSOLVE_MAX_ITERATIONS,
  GRAPHSOLVE_STAGNATED,
  GRAPHSOLVE_BREAKDOWN,
  GRAPHSOLVE_INDEFINITE,
  GRAPHSOLVE_DIVERGED,
  GRAPHSOLVE_NOT_FINITE,
  GRAPHSOLVE_INTERRUPTED,
  GRAPHSOLVE_REFINEMENT_LIMIT,
  GRAPHSOLVE_STALE_GRAPH,
  GRAPHSOLVE_NOT_RUN,
  GRAPHSOLVE_BAD_MATRIX
} graphsolve_status;

typedef enum {
  GRAPHSOLVE_NULL_SPACE_AUTO,
  GRAPHSOLVE_NULL_SPACE_CONSTANT,
  GRAPHSOLVE_NULL_SPACE_NONE
} graphsolve_null_space;
typedef enum {
  GRAPHSOLVE_MEMORY_DEVICE,
  GRAPHSOLVE_MEMORY_MANAGED,
  GRAPHSOLVE_MEMORY_SHAREABLE
} graphsolve_memory;
/* What new values do to AMG's hierarchy or ILU's factors. */
typedef enum { GRAPHSOLVE_REFRESH, GRAPHSOLVE_KEEP, GRAPHSOLVE_REBUILD } graphsolve_reuse;
/* What an array holds: doubles or floats. */
typedef enum { GRAPHSOLVE_FLOAT64, GRAPHSOLVE_FLOAT32 } graphsolve_type;
typedef enum { GRAPHSOLVE_CARTESIAN, GRAPHSOLVE_CYLINDRICAL } graphsolve_coordinates;

typedef struct graphsolve_solver graphsolve_solver;
typedef struct graphsolve_options graphsolve_options;
typedef struct graphsolve_array graphsolve_array;
/* A cudaStream_t. */
typedef struct CUstream_st* graphsolve_stream;

/* Returns 0, or anything else to fail the call that it runs in. */
typedef int (*graphsolve_function)(void* context, const double* in, double* out, graphsolve_stream stream);

typedef struct {
  int32_t status; /* a graphsolve_status */
  int64_t iterations;
  double relative_residual;
  double rounding_floor;
  double projected_out;
  double scaled_residual;
} graphsolve_result;

/* In this and the structs below, zero is the default of whatever is not required. */
typedef struct {
  int64_t rows;
  const void* offsets;
  const void* columns;
  const double* values;
  int64_t most_nonzeros;              /* the length of the last two arrays, which is checked if given */
  int32_t offset_bytes, column_bytes; /* 4 or 8; 0 means 4 */
  int32_t index_base;
  int32_t null_space; /* a graphsolve_null_space */
} graphsolve_csr;

typedef struct {
  double constant;
  const double* values; /* replaces the constant if set */
  int64_t strides[3];
} graphsolve_coefficient;

/* a*u + b*diffusion*du/dn = value */
typedef struct {
  double a, b;
  graphsolve_coefficient value;
  int32_t is_periodic;
} graphsolve_boundary;

/* A grid of zeros has no box and no diffusion, so start from graphsolve_unit_grid. */
typedef struct {
  int32_t dimensions;
  int64_t cells[3];
  double lower[3], upper[3];
  graphsolve_coefficient diffusion[3];
  graphsolve_coefficient reaction;
  graphsolve_boundary boundary[6];
} graphsolve_grid;

/* A grid's arrays of floats. Each that is set replaces that coefficient's values, and takes its strides. */
typedef struct {
  const float* diffusion[3];
  const float* reaction;
  const float* boundary[6];
} graphsolve_grid_floats;

/* One number, or an array of either type. */
typedef struct {
  double constant;
  const void* values; /* replaces the constant if set */
  int32_t type;       /* a graphsolve_type */
  int64_t strides[3];
} graphsolve_field;

/* What makes a grid rough; GridMatrix has the same names. */
typedef struct {
  const double* edges[3]; /* on the host, with one value more than the axis has cells */
  int32_t coordinates;    /* a graphsolve_coordinates */
  int32_t has_face_diffusion;
  graphsolve_field face_diffusion[3];
  graphsolve_field solid;
  graphsolve_field fixed_where, fixed_value;
  graphsolve_field boundary_a[6], boundary_b[6]; /* an array replaces that wall's a or b */
} graphsolve_rough;

typedef struct {
  int64_t rows;
  graphsolve_function apply;
  void* context;
  const double* diagonal;
  int32_t has_constant_null_space;
} graphsolve_operator;

typedef struct {
  graphsolve_stream stream;
  int64_t b_strides[3], x_strides[3];
  int64_t b_size, x_size; /* checked if given */
  int32_t start_from_zero;
  int32_t skip_prefetch, prefetch_back;
} graphsolve_call;

/* Says why this thread's last failed call failed. The text is valid until its next call. */
GRAPHSOLVE_API const char* graphsolve_last_error(void);
/* Lets a binding to another language set that text. It returns GRAPHSOLVE_INPUT_ERROR. */
GRAPHSOLVE_API graphsolve_code graphsolve_refuse(const char* text);
GRAPHSOLVE_API const char* graphsolve_status_name(int32_t status);
GRAPHSOLVE_API const char* graphsolve_version(void);

/* The unit box with diffusion 1 and u = 0 on its walls. A count of 0 leaves that axis out. */
GRAPHSOLVE_API graphsolve_grid graphsolve_unit_grid(int64_t nx, int64_t ny, int64_t nz);

/* Wherever options are taken, NULL means the defaults. */
GRAPHSOLVE_API graphsolve_code graphsolve_options_parse(graphsolve_options** options, const char* yaml);
GRAPHSOLVE_API graphsolve_code graphsolve_options_load(graphsolve_options** options, const char* path);
GRAPHSOLVE_API graphsolve_code graphsolve_options_set_preconditioner(graphsolve_options* options,
                                                                     graphsolve_function apply, void* context);
/* Copies `count` values from the host: whole vectors, one after another. With no values, it sets the block
   size and removes any earlier vectors. */
GRAPHSOLVE_API graphsolve_code graphsolve_options_set_near_null(graphsolve_options* options, int32_t block_size,
                                                                const double* values, int64_t count);
GRAPHSOLVE_API void graphsolve_options_destroy(graphsolve_options* options);

/* On failure the handle is set to NULL, which the destroy functions accept. */
GRAPHSOLVE_API graphsolve_code graphsolve_create_csr(graphsolve_solver** solver, const graphsolve_csr* a,
                                                     const graphsolve_options* options,
                                                     graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_create_grid(graphsolve_solver** solver, const graphsolve_grid* a,
                                                      const graphsolve_options* options,
                                                      graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_create_operator(graphsolve_solver** solver,
                                                          const graphsolve_operator* a,
                                                          const graphsolve_options* options,
                                                          graphsolve_stream stream);
GRAPHSOLVE_API void graphsolve_destroy(graphsolve_solver* solver);

GRAPHSOLVE_API graphsolve_code graphsolve_update_csr(graphsolve_solver* solver, const graphsolve_csr* a,
                                                     graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_update_grid(graphsolve_solver* solver, const graphsolve_grid* a,
                                                      graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_update_operator(graphsolve_solver* solver,
                                                          const graphsolve_operator* a,
                                                          graphsolve_stream stream);
/* `count` is checked unless it is 0. `reuse` is a graphsolve_reuse. */
GRAPHSOLVE_API graphsolve_code graphsolve_update_values(graphsolve_solver* solver, const double* values,
                                                        int64_t count, int32_t reuse, graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_set_options(graphsolve_solver* solver,
                                                      const graphsolve_options* options,
                                                      graphsolve_stream stream);
/* Reads the matrix's arrays again, so they must still be alive. It never waits, and may be captured. */
GRAPHSOLVE_API graphsolve_code graphsolve_enqueue_update(graphsolve_solver* solver, graphsolve_stream stream);

/* `call` and `result` may be NULL. */
GRAPHSOLVE_API graphsolve_code graphsolve_solve(graphsolve_solver* solver, const double* b, double* x,
                                                const graphsolve_call* call, graphsolve_result* result);
/* `results` is NULL or has room for `count`. The code is that of the first solve that failed. */
GRAPHSOLVE_API graphsolve_code graphsolve_solve_many(graphsolve_solver* solver, int64_t count, const double* b,
                                                     double* x, const graphsolve_call* call,
                                                     graphsolve_result* results);
GRAPHSOLVE_API graphsolve_code graphsolve_enqueue(graphsolve_solver* solver, const double* b, double* x,
                                                  const graphsolve_call* call);
GRAPHSOLVE_API graphsolve_code graphsolve_prepare(graphsolve_solver* solver, const double* b, double* x,
                                                  const graphsolve_call* call);
/* Applies the preconditioner to r. It returns at once, and may be captured. `call` gives the stream, and
   describes r as b and z as x. */
GRAPHSOLVE_API graphsolve_code graphsolve_precondition(graphsolve_solver* solver, const double* r, double* z,
                                                       const graphsolve_call* call);
/* Waits for the last solve, and returns what graphsolve_solve would have. */
GRAPHSOLVE_API graphsolve_code graphsolve_wait(graphsolve_solver* solver, graphsolve_stream stream,
                                               graphsolve_result* result);

/* These take matrices of floats, which replace the doubles in `a`. With NULL for `values` or `floats`, the
   doubles stay. */
GRAPHSOLVE_API graphsolve_code graphsolve_create_csr_f32(graphsolve_solver** solver, const graphsolve_csr* a,
                                                         const float* values, const graphsolve_options* options,
                                                         graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_create_grid_f32(graphsolve_solver** solver, const graphsolve_grid* a,
                                                          const graphsolve_grid_floats* floats,
                                                          const graphsolve_options* options,
                                                          graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_update_csr_f32(graphsolve_solver* solver, const graphsolve_csr* a,
                                                         const float* values, graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_update_grid_f32(graphsolve_solver* solver, const graphsolve_grid* a,
                                                          const graphsolve_grid_floats* floats,
                                                          graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_update_values_f32(graphsolve_solver* solver, const float* values,
                                                            int64_t count, int32_t reuse,
                                                            graphsolve_stream stream);

/* These take grids with stretching, coefficients on faces, solid or fixed cells, or mixed walls. `floats` may
   be NULL. */
GRAPHSOLVE_API graphsolve_code graphsolve_create_rough_grid(
    graphsolve_solver** solver, const graphsolve_grid* a, const graphsolve_grid_floats* floats,
    const graphsolve_rough* rough, const graphsolve_options* options, graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_update_rough_grid(graphsolve_solver* solver, const graphsolve_grid* a,
                                                            const graphsolve_grid_floats* floats,
                                                            const graphsolve_rough* rough,
                                                            graphsolve_stream stream);
/* Counts the sealed regions that the last solve projected. It waits as graphsolve_wait does. */
GRAPHSOLVE_API graphsolve_code graphsolve_sealed_regions(const graphsolve_solver* solver,
                                                         graphsolve_stream stream, int64_t* count);

/* The part of a grid that one of several ranks owns. Along each axis it has a first cell, counting from 0, and
   a number of cells. */
typedef struct {
  int64_t first[3], cells[3];
} graphsolve_box;

/* These make a solver that several ranks share; <graphsolve/mpi.h> calls them for MPI. `floats`, `rough` and
   `values` may be NULL. */
GRAPHSOLVE_API graphsolve_code graphsolve_create_shared_grid(
    graphsolve_solver** solver, const graphsolve_ranks* ranks, const graphsolve_grid* a,
    const graphsolve_grid_floats* floats, const graphsolve_rough* rough, const graphsolve_box* own,
    const graphsolve_options* options, graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_create_shared_csr(graphsolve_solver** solver,
                                                            const graphsolve_ranks* ranks,
                                                            const graphsolve_csr* own_rows, const float* values,
                                                            const graphsolve_options* options,
                                                            graphsolve_stream stream);
/* All ranks pass the code of their last call. If any has failed, all get the lowest such rank's error. */
GRAPHSOLVE_API graphsolve_code graphsolve_agree(const graphsolve_ranks* ranks, int32_t code);
/* Does what graphsolve_refuse does, in place of a call that the solver's other ranks are making. `solver` may
   be NULL. */
GRAPHSOLVE_API graphsolve_code graphsolve_refuse_call(const graphsolve_solver* solver, const char* text);

/* These take vectors of doubles or floats, each followed by its graphsolve_type. Strides and sizes count
   values, not bytes. */
GRAPHSOLVE_API graphsolve_code graphsolve_solve_typed(graphsolve_solver* solver, const void* b, int32_t b_type,
                                                      void* x, int32_t x_type, const graphsolve_call* call,
                                                      graphsolve_result* result);
GRAPHSOLVE_API graphsolve_code graphsolve_solve_many_typed(graphsolve_solver* solver, int64_t count,
                                                           const void* b, int32_t b_type, void* x,
                                                           int32_t x_type, const graphsolve_call* call,
                                                           graphsolve_result* results);
GRAPHSOLVE_API graphsolve_code graphsolve_enqueue_typed(graphsolve_solver* solver, const void* b,
                                                        int32_t b_type, void* x, int32_t x_type,
                                                        const graphsolve_call* call);
GRAPHSOLVE_API graphsolve_code graphsolve_prepare_typed(graphsolve_solver* solver, const void* b,
                                                        int32_t b_type, void* x, int32_t x_type,
                                                        const graphsolve_call* call);
GRAPHSOLVE_API graphsolve_code graphsolve_precondition_typed(graphsolve_solver* solver, const void* r,
                                                             int32_t r_type, void* z, int32_t z_type,
                                                             const graphsolve_call* call);

/* Each of these returns NULL or 0 for a NULL solver. */
GRAPHSOLVE_API const graphsolve_result* graphsolve_device_result(const graphsolve_solver* solver);
GRAPHSOLVE_API int64_t graphsolve_rows(const graphsolve_solver* solver);
GRAPHSOLVE_API int32_t graphsolve_is_on_gpu(const graphsolve_solver* solver);

/* An array lives on the device that `options` name. `memory` is a graphsolve_memory. */
GRAPHSOLVE_API graphsolve_code graphsolve_array_create(graphsolve_array** array, int64_t size, int32_t memory,
                                                       const graphsolve_options* options);
GRAPHSOLVE_API graphsolve_code graphsolve_array_from_descriptor(graphsolve_array** array, int descriptor,
                                                                int64_t size,
                                                                const graphsolve_options* options);
GRAPHSOLVE_API graphsolve_code graphsolve_array_export(const graphsolve_array* array, int* descriptor);
GRAPHSOLVE_API graphsolve_code graphsolve_array_upload(graphsolve_array* array, const double* values,
                                                       graphsolve_stream stream);
GRAPHSOLVE_API graphsolve_code graphsolve_array_download(const graphsolve_array* array, double* values,
                                                         graphsolve_stream stream);
GRAPHSOLVE_API double* graphsolve_array_data(graphsolve_array* array);
GRAPHSOLVE_API void graphsolve_array_destroy(graphsolve_array* array);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */
