/* Weft's types and errors in PETSc's terms. */
#pragma once

#include <petscksp.h>
#include <weft/weft_loop.h>

#include <stdbool.h>

#define TYPE_NAME "weft" /* of the KSP and of the PC */

#if PETSC_VERSION_LT(3, 19, 0)
#define PETSC_SUCCESS 0
#endif
#if PETSC_VERSION_LT(3, 23, 0)
typedef PetscOptionItems *option_items;
#else
typedef PetscOptionItems option_items;
#endif

#if defined(PETSC_USE_REAL_DOUBLE)
#define SCALAR_TYPE (PetscDefined(USE_COMPLEX) ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE)
#elif defined(PETSC_USE_REAL_SINGLE)
#define SCALAR_TYPE (PetscDefined(USE_COMPLEX) ? WEFT_COMPLEX_FLOAT : WEFT_FLOAT)
#else
#error "The plug-in needs a PETSc in single or double precision; -DWEFT_PETSC=OFF leaves it out"
#endif
#define INDEX_TYPE (sizeof(PetscInt) == sizeof(int64_t) ? WEFT_INT64 : WEFT_INT32)

#define COMM(object) PetscObjectComm((PetscObject)(object))

/* Makes a failure of Weft an error of PETSc. */
static inline PetscErrorCode check_status(MPI_Comm comm, weft_status status)
{
    PetscCheck(status != WEFT_BAD_ARGUMENT, comm, PETSC_ERR_ARG_WRONG, "Weft: %s",
               weft_error_message());
    PetscCheck(status == WEFT_OK, comm, PETSC_ERR_LIB, "Weft: %s", weft_error_message());
    return PETSC_SUCCESS;
}

#define CALL_WEFT(comm, call) PetscCall(check_status(comm, call))
