#include "c_layout.h"

#include <graphsolve/graphsolve.h>
#include <stddef.h>

#define VALUE(expression) {#expression, (long)(expression)}
#define TYPE(type) VALUE(sizeof(type)), VALUE(_Alignof(type))
#define MEMBER(type, member)                                              \
  {"the offset of " #type "." #member, (long)offsetof(type, member)}, {   \
    "the size of " #type "." #member, (long)sizeof(((type*)NULL)->member) \
  }

#ifdef WITH_RELEASED_HEADER
#define LAYOUT released_layout
#else
#define LAYOUT present_layout
#endif

const struct layout_fact LAYOUT[] = {
    TYPE(graphsolve_code),
    VALUE(GRAPHSOLVE_OK),
    VALUE(GRAPHSOLVE_NOT_SOLVED),
    VALUE(GRAPHSOLVE_INPUT_ERROR),
    VALUE(GRAPHSOLVE_MACHINE_ERROR),
    VALUE(GRAPHSOLVE_OUT_OF_MEMORY),
    VALUE(GRAPHSOLVE_CALLBACK_ERROR),

    TYPE(graphsolve_status),
    VALUE(GRAPHSOLVE_CONVERGED),
    VALUE(GRAPHSOLVE_ROUNDING_LIMIT),
    VALUE(GRAPHSOLVE_MAX_ITERATIONS),
    VALUE(GRAPHSOLVE_STAGNATED),
    VALUE(GRAPHSOLVE_BREAKDOWN),
    VALUE(GRAPHSOLVE_INDEFINITE),
    VALUE(GRAPHSOLVE_DIVERGED),
    VALUE(GRAPHSOLVE_NOT_FINITE),
    VALUE(GRAPHSOLVE_INTERRUPTED),
    VALUE(GRAPHSOLVE_REFINEMENT_LIMIT),
    VALUE(GRAPHSOLVE_STALE_GRAPH),
    VALUE(GRAPHSOLVE_NOT_RUN),

    TYPE(graphsolve_null_space),
    VALUE(GRAPHSOLVE_NULL_SPACE_AUTO),
    VALUE(GRAPHSOLVE_NULL_SPACE_CONSTANT),
    VALUE(GRAPHSOLVE_NULL_SPACE_NONE),

    TYPE(graphsolve_memory),
    VALUE(GRAPHSOLVE_MEMORY_DEVICE),
    VALUE(GRAPHSOLVE_MEMORY_MANAGED),
    VALUE(GRAPHSOLVE_MEMORY_SHAREABLE),

    TYPE(graphsolve_reuse),
    VALUE(GRAPHSOLVE_REFRESH),
    VALUE(GRAPHSOLVE_KEEP),
    VALUE(GRAPHSOLVE_REBUILD),

    TYPE(graphsolve_result),
    MEMBER(graphsolve_result, status),
    MEMBER(graphsolve_result, iterations),
    MEMBER(graphsolve_result, relative_residual),
    MEMBER(graphsolve_result, rounding_floor),
    MEMBER(graphsolve_result, projected_out),
    MEMBER(graphsolve_result, scaled_residual),

    TYPE(graphsolve_csr),
    MEMBER(graphsolve_csr, rows),
    MEMBER(graphsolve_csr, offsets),
    MEMBER(graphsolve_csr, columns),
    MEMBER(graphsolve_csr, values),
    MEMBER(graphsolve_csr, most_nonzeros),
    MEMBER(graphsolve_csr, offset_bytes),
    MEMBER(graphsolve_csr, column_bytes),
    MEMBER(graphsolve_csr, index_base),
    MEMBER(graphsolve_csr, null_space),

    TYPE(graphsolve_coefficient),
    MEMBER(graphsolve_coefficient, constant),
    MEMBER(graphsolve_coefficient, values),
    MEMBER(graphsolve_coefficient, strides),

    TYPE(graphsolve_boundary),
    MEMBER(graphsolve_boundary, a),
    MEMBER(graphsolve_boundary, b),
    MEMBER(graphsolve_boundary, value),
    MEMBER(graphsolve_boundary, is_periodic),

    TYPE(graphsolve_grid),
    MEMBER(graphsolve_grid, dimensions),
    MEMBER(graphsolve_grid, cells),
    MEMBER(graphsolve_grid, lower),
    MEMBER(graphsolve_grid, upper),
    MEMBER(graphsolve_grid, diffusion),
    MEMBER(graphsolve_grid, reaction),
    MEMBER(graphsolve_grid, boundary),

    TYPE(graphsolve_operator),
    MEMBER(graphsolve_operator, rows),
    MEMBER(graphsolve_operator, apply),
    MEMBER(graphsolve_operator, context),
    MEMBER(graphsolve_operator, diagonal),
    MEMBER(graphsolve_operator, has_constant_null_space),

    TYPE(graphsolve_call),
    MEMBER(graphsolve_call, stream), /* NOLINT(bugprone-sizeof-expression): the pointer is meant. */
    MEMBER(graphsolve_call, b_strides),
    MEMBER(graphsolve_call, x_strides),
    MEMBER(graphsolve_call, b_size),
    MEMBER(graphsolve_call, x_size),
    MEMBER(graphsolve_call, start_from_zero),
    MEMBER(graphsolve_call, skip_prefetch),
    MEMBER(graphsolve_call, prefetch_back),

    {NULL, 0},
};
