#ifndef GRAPHSOLVE_RANKS_H
#define GRAPHSOLVE_RANKS_H

/* How the library reaches other processes without linking MPI. <graphsolve/mpi.h> fills this in. */

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */

#include <stdint.h>

typedef struct graphsolve_message {
  int32_t peer;
  int32_t is_send;
  /* The bytes lie in host memory. */
  void* data;
  int64_t bytes;
} graphsolve_message;

/* The functions wait, return zero for success, and are called on the caller's own thread. */
typedef struct graphsolve_ranks {
  int32_t rank;
  int32_t count;
  intptr_t handle;
  /* All ranks call this. The library passes messages only through a copy of its own, which it releases. */
  int (*duplicate)(intptr_t handle, intptr_t* copy);
  void (*release)(intptr_t copy);
  /* All the messages are under way at once. Between two ranks they arrive in order. */
  int (*exchange)(intptr_t copy, const graphsolve_message* messages, int32_t count);
  /* All ranks call this. It gathers in place: rank r's bytes are at r * bytes_each. */
  int (*all_gather)(intptr_t copy, void* all, int64_t bytes_each);
} graphsolve_ranks;

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
