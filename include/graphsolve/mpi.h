/* GraphSolve under MPI, for C. All of it is inline, so it suits whichever MPI the caller compiles with. */
#pragma once

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,readability-implicit-bool-conversion): this is C. */
#include <limits.h>
#include <mpi.h>
#include <stdlib.h>

#include "graphsolve/graphsolve.h"

static inline int graphsolve_mpi_duplicate(intptr_t handle, intptr_t* copy) {
  MPI_Comm comm = MPI_COMM_NULL;
  const int status = MPI_Comm_dup(MPI_Comm_f2c((MPI_Fint)handle), &comm);
  if (status != MPI_SUCCESS) return status;
  *copy = MPI_Comm_c2f(comm);
  return MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
}

static inline void graphsolve_mpi_release(intptr_t copy) {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended) return;
  MPI_Comm comm = MPI_Comm_f2c((MPI_Fint)copy);
  MPI_Comm_free(&comm);
}

static inline int graphsolve_mpi_exchange(intptr_t copy, const graphsolve_message* messages, int32_t count) {
  MPI_Comm comm = MPI_Comm_f2c((MPI_Fint)copy);
  /* MPI counts in an int, so a long message goes in pieces. */
  const int64_t piece = 1 << 30;
  int64_t pieces = 0;
  for (int32_t n = 0; n < count; ++n) pieces += messages[n].bytes / piece + 1;
  MPI_Request* requests = (MPI_Request*)malloc((size_t)(pieces + 1) * sizeof(MPI_Request));
  int status = requests != NULL ? MPI_SUCCESS : MPI_ERR_NO_MEM;
  int started = 0;
  for (int32_t n = 0; n < count; ++n) {
    for (int64_t done = 0; done < messages[n].bytes && status == MPI_SUCCESS; done += piece) {
      char* data = (char*)messages[n].data + done;
      const int bytes = (int)(messages[n].bytes - done < piece ? messages[n].bytes - done : piece);
      status = messages[n].is_send
                   ? MPI_Isend(data, bytes, MPI_BYTE, messages[n].peer, 0, comm, &requests[started++])
                   : MPI_Irecv(data, bytes, MPI_BYTE, messages[n].peer, 0, comm, &requests[started++]);
    }
  }
  if (status == MPI_SUCCESS) status = MPI_Waitall(started, requests, MPI_STATUSES_IGNORE);
  free((void*)requests);
  return status;
}

static inline int graphsolve_mpi_all_gather(intptr_t copy, void* all, int64_t bytes_each) {
  if (bytes_each > INT_MAX) return MPI_ERR_COUNT;
  return MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, all, (int)bytes_each, MPI_BYTE, MPI_Comm_f2c((MPI_Fint)copy));
}

/* Describes a communicator to the functions that take a graphsolve_ranks. They refuse what it gives for
   MPI_COMM_NULL, or outside MPI. */
static inline graphsolve_ranks graphsolve_mpi_ranks(MPI_Comm comm) {
  graphsolve_ranks ranks = {0,
                            0,
                            0,
                            graphsolve_mpi_duplicate,
                            graphsolve_mpi_release,
                            graphsolve_mpi_exchange,
                            graphsolve_mpi_all_gather};
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  if (!has_begun || has_ended || comm == MPI_COMM_NULL) return ranks;
  MPI_Comm_rank(comm, &ranks.rank);
  MPI_Comm_size(comm, &ranks.count);
  ranks.handle = MPI_Comm_c2f(comm);
  return ranks;
}

/* `a` describes the whole grid, but its arrays cover this rank's box. `rough` may be NULL. */
static inline graphsolve_code graphsolve_mpi_create_grid(
    graphsolve_solver** solver, MPI_Comm comm, const graphsolve_grid* a, const graphsolve_rough* rough,
    const graphsolve_box* own, const graphsolve_options* options, graphsolve_stream stream) {
  const graphsolve_ranks ranks = graphsolve_mpi_ranks(comm);
  return graphsolve_create_shared_grid(solver, &ranks, a, NULL, rough, own, options, stream);
}

/* This rank's rows follow those of the rank before, and have the whole matrix's columns. */
static inline graphsolve_code graphsolve_mpi_create_csr(graphsolve_solver** solver, MPI_Comm comm,
                                                        const graphsolve_csr* own_rows,
                                                        const graphsolve_options* options,
                                                        graphsolve_stream stream) {
  const graphsolve_ranks ranks = graphsolve_mpi_ranks(comm);
  return graphsolve_create_shared_csr(solver, &ranks, own_rows, NULL, options, stream);
}
/* NOLINTEND(modernize-*,readability-identifier-naming,readability-implicit-bool-conversion) */
