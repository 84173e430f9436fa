#include "spaces.h"

#include "device.h"

#include <weft/weft_multigrid.h>

enum { LARGEST_NODE = 8 };

typedef struct {
    int count;
    weft_vector **vector; /* the constant first, if there is one */
} basis;

static PetscErrorCode basis_create(weft_context *context, Mat mat, MatNullSpace space, basis *made)
{
    PetscInt count = 0, size;
    PetscBool has_constant = PETSC_FALSE;
    const Vec *given = NULL;
    if (space)
        PetscCall(MatNullSpaceGetVecs(space, &has_constant, &count, &given));
    const int first = has_constant;
    made->count = first + (int)count;
    PetscCall(MatGetLocalSize(mat, &size, NULL));
    PetscCall(PetscCalloc1(made->count, &made->vector));
    for (int k = 0; k < made->count; k++)
        CALL_WEFT(COMM(mat), weft_vector_create(context, SCALAR_TYPE, size, &made->vector[k]));
    if (has_constant)
        CALL_WEFT(PETSC_COMM_SELF, weft_vector_fill(made->vector[0], 1));
    for (PetscInt k = 0; k < count; k++)
        PetscCall(copy_to_weft(context, given[k], made->vector[first + k]));
    return PETSC_SUCCESS;
}

static PetscErrorCode basis_destroy(basis *b)
{
    for (int k = 0; k < b->count; k++)
        weft_vector_destroy(b->vector[k]);
    return PetscFree(b->vector);
}

PetscErrorCode give_null_space(weft_context *context, Mat mat, MatNullSpace space,
                               weft_solver *solver)
{
    basis b;
    PetscCall(basis_create(context, mat, space, &b));
    const weft_status status = weft_solver_set_null_space(solver, false, b.count, b.vector);
    PetscCall(basis_destroy(&b));
    return check_status(COMM(mat), status);
}

/* A block size of 1 is also what PETSc says if the program has set none. */
PetscErrorCode give_near_null_space(weft_context *context, Mat mat, weft_matrix *matrix)
{
    MatNullSpace space;
    PetscInt block_size;
    basis b;
    PetscCall(MatGetNearNullSpace(mat, &space));
    PetscCall(MatGetBlockSize(mat, &block_size));
    PetscCall(basis_create(context, mat, space, &b));
    const weft_status status = weft_matrix_set_near_null_space(
        matrix, block_size > 1 && block_size <= LARGEST_NODE ? (int)block_size : 0,
        PetscMin(b.count, WEFT_MOST_NEAR_NULL_VECTORS), b.vector);
    PetscCall(basis_destroy(&b));
    return check_status(COMM(mat), status);
}
