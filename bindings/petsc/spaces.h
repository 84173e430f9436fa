/* PETSc's null spaces and near null spaces, given to Weft. */
#pragma once

#include "common.h"

/* `space` is that of `mat`, or NULL for none. */
PetscErrorCode give_null_space(weft_context *context, Mat mat, MatNullSpace space,
                               weft_solver *solver);

/* Gives the block size of `mat` too. */
PetscErrorCode give_near_null_space(weft_context *context, Mat mat, weft_matrix *matrix);
