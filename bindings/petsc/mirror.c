#include "mirror.h"

#include "device.h"
#include "rows.h"

#include <petsc/private/petscimpl.h>

PetscErrorCode has_entries(Mat mat, bool *has)
{
    PetscBool gives_rows, has_parts;
    PetscCall(MatHasOperation(mat, MATOP_GET_ROW, &gives_rows));
    PetscCall(PetscObjectTypeCompareAny((PetscObject)mat, &has_parts, MATNEST, MATIS, ""));
    *has = gives_rows || has_parts;
    return PETSC_SUCCESS;
}

PetscErrorCode mirror_clear(mirror *m)
{
    weft_matrix_destroy(m->matrix);
    PetscCall(MatDestroy(&m->merged));
    *m = (mirror){0};
    return PETSC_SUCCESS;
}

static PetscErrorCode is_on_device(const weft_context *context, const local_rows *rows, bool *is)
{
    PetscMemType type = PETSC_MEMTYPE_HOST;
    if (!rows->is_baij && shares_device(context))
        PetscCall(MatSeqAIJGetCSRAndMemType(rows->own.mat, NULL, NULL, NULL, &type));
    *is = PetscMemTypeDevice(type);
    return PETSC_SUCCESS;
}

/* A device may number the rows without the empty ones, and may have narrower indices. */
static bool has_plain_device_pattern(const local_rows *rows)
{
    for (PetscInt row = 0; row < rows->own.rows; row++)
        if (rows->own.start[row] == rows->own.start[row + 1])
            return false;
    return !rows->others.mat && INDEX_TYPE == WEFT_INT32;
}

static PetscErrorCode create(mirror *m, weft_context *context, local_rows *rows, bool on_device,
                             weft_status *status)
{
    const PetscInt *start, *column;
    const PetscScalar *value;
    PetscMemType type = PETSC_MEMTYPE_HOST;
    if (on_device && has_plain_device_pattern(rows)) {
        PetscCall(MatSeqAIJGetCSRAndMemType(rows->own.mat, &start, &column, (PetscScalar **)&value,
                                            &type));
    } else {
        PetscCall(rows_get_pattern(rows, &start, &column));
        PetscCall(rows_get_values(rows, &value));
    }
    weft_arrays arrays = {.rows = rows->own.rows,
                          .cols = rows->cols,
                          .entries = rows->entries,
                          .row = start,
                          .column = column,
                          .value = value,
                          .type = SCALAR_TYPE,
                          .index_type = INDEX_TYPE};
    PetscCall(enter_memory(context, type, &arrays.memory));
    *status = rows->block_size > 1 ? weft_matrix_create_bsr(context, &arrays, (int)rows->block_size,
                                                            true, &m->matrix)
                                   : weft_matrix_create_csr(context, &arrays, &m->matrix);
    return PETSC_SUCCESS;
}

static PetscErrorCode set_values(mirror *m, weft_context *context, Mat mat, local_rows *rows,
                                 bool on_device, weft_status *status)
{
    const PetscScalar *value;
    PetscMemType type = PETSC_MEMTYPE_HOST;
    weft_memory memory;
    if (on_device && rows->others.mat)
        PetscCall(MatMPIAIJGetLocalMatMerge(mat, m->merged ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX,
                                            NULL, &m->merged));
    if (on_device)
        PetscCall(MatSeqAIJGetCSRAndMemType(rows->others.mat ? m->merged : rows->own.mat, NULL,
                                            NULL, (PetscScalar **)&value, &type));
    else
        PetscCall(rows_get_values(rows, &value));
    PetscCall(enter_memory(context, type, &memory));
    *status = weft_matrix_set_values(m->matrix, value, memory);
    return PETSC_SUCCESS;
}

/* Programs often make a new Mat for each step, so only the entries can tell. */
static PetscErrorCode compare_pattern(mirror *m, MPI_Comm comm, const local_rows *rows,
                                      change *found)
{
    const uint64_t fingerprint = rows_fingerprint(rows);
    int differs = !m->matrix || fingerprint != m->fingerprint;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &differs, 1, MPI_INT, MPI_LOR, comm));
    PetscCall(differs ? mirror_clear(m) : MatDestroy(&m->merged));
    m->fingerprint = fingerprint;
    *found = differs ? NEW_PATTERN : NEW_VALUES;
    return PETSC_SUCCESS;
}

static PetscErrorCode take_rows(mirror *m, weft_context *context, Mat mat, bool has_same_pattern,
                                change *found)
{
    local_rows rows;
    bool on_device = false;
    weft_status status = WEFT_OK;
    PetscCall(rows_open(mat, &rows));
    PetscCall(is_on_device(context, &rows, &on_device));
    rows.has_own_first = on_device;
    *found = NEW_VALUES;
    if (!has_same_pattern)
        PetscCall(compare_pattern(m, COMM(mat), &rows, found));
    PetscCall(*found == NEW_PATTERN ? create(m, context, &rows, on_device, &status)
                                    : set_values(m, context, mat, &rows, on_device, &status));
    PetscCall(rows_close(&rows));
    if (status != WEFT_BAD_ARGUMENT)
        return check_status(COMM(mat), status);
    *found = REFUSED;
    return PETSC_SUCCESS;
}

/* Always through AIJ, since PETSc takes quadratic time to transpose BAIJ on several ranks. */
static PetscErrorCode take_copy(mirror *m, weft_context *context, Mat mat, bool transposes,
                                change *found)
{
    Mat converted = NULL, transposed = NULL;
    PetscBool is_aij;
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)mat, &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
    if (!is_aij) {
        PetscCall(MatConvert(mat, MATAIJ, MAT_INITIAL_MATRIX, &converted));
        mat = converted;
    }
    if (transposes) {
        PetscCall(MatTranspose(mat, MAT_INITIAL_MATRIX, &transposed));
        mat = transposed;
    }
    PetscCall(take_rows(m, context, mat, false, found));
    PetscCall(MatDestroy(&converted));
    return MatDestroy(&transposed);
}

static PetscErrorCode take(mirror *m, weft_context *context, Mat mat, bool transposes,
                           bool has_same_pattern, change *found)
{
    bool can_open;
    PetscBool is_assembled;
    PetscCall(MatAssembled(mat, &is_assembled));
    PetscCheck(is_assembled, COMM(mat), PETSC_ERR_ARG_WRONGSTATE, "The matrix is not assembled");
    PetscCall(rows_can_open(mat, &can_open));
    return can_open && !transposes ? take_rows(m, context, mat, has_same_pattern, found)
                                   : take_copy(m, context, mat, transposes, found);
}

/* Adds a number that grows with each change. A nest does not notice those of its blocks. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each level of nesting */
static PetscErrorCode add_state(Mat mat, PetscObjectState *sum)
{
    PetscBool is_nest;
    PetscInt rows = 0, cols = 0;
    Mat **blocks = NULL;
    *sum += ((PetscObject)mat)->state;
    PetscCall(PetscObjectTypeCompare((PetscObject)mat, MATNEST, &is_nest));
    if (is_nest)
        PetscCall(MatNestGetSubMats(mat, &rows, &cols, &blocks));
    for (PetscInt i = 0; i < rows; i++)
        for (PetscInt j = 0; j < cols; j++)
            if (blocks[i][j])
                PetscCall(add_state(blocks[i][j], sum));
    return PETSC_SUCCESS;
}

PetscErrorCode mirror_follow(mirror *m, weft_context *context, Mat mat, bool transposes,
                             change *found)
{
    if (!mat) {
        *found = m->matrix ? NEW_PATTERN : UNCHANGED;
        return mirror_clear(m);
    }
    PetscObjectId id;
    PetscObjectState state = 0, pattern_state;
    PetscCall(PetscObjectGetId((PetscObject)mat, &id));
    PetscCall(add_state(mat, &state));
    PetscCall(MatGetNonzeroState(mat, &pattern_state));
    const bool has_same_pattern = m->matrix && id == m->id && pattern_state == m->pattern_state;
    *found = UNCHANGED;
    if (has_same_pattern && state == m->state)
        return PETSC_SUCCESS;
    PetscCall(take(m, context, mat, transposes, has_same_pattern, found));
    if (*found == REFUSED)
        return PETSC_SUCCESS;
    m->id = id;
    m->pattern_state = pattern_state;
    m->state = 0;
    return add_state(mat, &m->state); /* anew, as converting a nest counts as a change */
}
