/* Weft's contexts in a PETSc program. */
#pragma once

#include "options.h"

PetscErrorCode context_create(MPI_Comm comm, const option_values *options, weft_context **context);
