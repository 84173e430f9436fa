/* Contexts that span MPI ranks. docs/clusters.md is the manual for this header. */
#ifndef WEFT_WEFT_MPI_H
#define WEFT_WEFT_MPI_H

#include <weft/weft.h>

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As weft_context_create, over the ranks of any intracommunicator. Weft works on a duplicate of it,
 * and MPI_THREAD_FUNNELED is enough: below MPI_THREAD_MULTIPLE, only the caller's thread calls MPI.
 * The context and its objects must be destroyed before MPI_Finalize. */
WEFT_API weft_status weft_context_create_mpi(MPI_Comm communicator, const char *options,
                                             weft_context **context);

#ifdef __cplusplus
}
#endif

#endif
