#include "rows.h"

#include <petsc/private/petscimpl.h>

#include <string.h>

static PetscErrorCode is_either(Mat mat, MatType one, MatType other, bool *is)
{
    PetscBool matches;
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)mat, &matches, one, other, ""));
    *is = matches;
    return PETSC_SUCCESS;
}

PetscErrorCode rows_can_open(Mat mat, bool *can)
{
    PetscCall(is_either(mat, MATSEQAIJ, MATMPIAIJ, can));
    return *can ? PETSC_SUCCESS : is_either(mat, MATSEQBAIJ, MATMPIBAIJ, can);
}

static PetscErrorCode open_part(part *p, bool is_baij)
{
    PetscBool is_done;
    PetscCall(MatGetRowIJ(p->mat, 0, PETSC_FALSE, (PetscBool)is_baij, &p->rows, &p->start,
                          &p->column, &is_done));
    PetscCheck(is_done, PETSC_COMM_SELF, PETSC_ERR_SUP, "The matrix does not give its pattern");
    return PETSC_SUCCESS;
}

static PetscErrorCode get_part_values(part *p, bool is_baij)
{
    return is_baij ? MatSeqBAIJGetArray(p->mat, (PetscScalar **)&p->value)
                   : MatSeqAIJGetArrayRead(p->mat, &p->value);
}

/* BAIJ has no access for reading alone. Left as changed, it would have other solvers set up again.
 */
static PetscErrorCode close_part(part *p, bool is_baij)
{
    PetscBool is_done;
    const PetscObjectState state = ((PetscObject)p->mat)->state;
    if (p->value)
        PetscCall(is_baij ? MatSeqBAIJRestoreArray(p->mat, (PetscScalar **)&p->value)
                          : MatSeqAIJRestoreArrayRead(p->mat, &p->value));
    ((PetscObject)p->mat)->state = state;
    return MatRestoreRowIJ(p->mat, 0, PETSC_FALSE, (PetscBool)is_baij, &p->rows, &p->start,
                           &p->column, &is_done);
}

PetscErrorCode rows_open(Mat mat, local_rows *rows)
{
    bool is_parallel = false;
    PetscMPIInt ranks;
    *rows = (local_rows){.block_size = 1, .own.mat = mat};
    PetscCall(is_either(mat, MATSEQBAIJ, MATMPIBAIJ, &rows->is_baij));
    PetscCall(is_either(mat, MATMPIAIJ, MATMPIBAIJ, &is_parallel));
    if (rows->is_baij)
        PetscCall(MatGetBlockSize(mat, &rows->block_size));
    PetscCall(MatGetSize(mat, NULL, &rows->cols));
    PetscCall(MatGetOwnershipRangeColumn(mat, &rows->first_column, NULL));
    rows->cols /= rows->block_size;
    rows->first_column /= rows->block_size;
    if (is_parallel)
        PetscCall((rows->is_baij ? MatMPIBAIJGetSeqBAIJ : MatMPIAIJGetSeqAIJ)(
            mat, &rows->own.mat, &rows->others.mat, &rows->other_column));
    PetscCallMPI(MPI_Comm_size(COMM(mat), &ranks));
    if (ranks == 1)
        rows->others.mat = NULL;

    PetscCall(open_part(&rows->own, rows->is_baij));
    rows->entries = rows->own.start[rows->own.rows];
    if (!rows->others.mat)
        return PETSC_SUCCESS;
    PetscCall(open_part(&rows->others, rows->is_baij));
    return PetscIntCast((PetscInt64)rows->entries + rows->others.start[rows->own.rows],
                        &rows->entries);
}

PetscErrorCode rows_close(local_rows *rows)
{
    PetscCall(close_part(&rows->own, rows->is_baij));
    if (rows->others.mat)
        PetscCall(close_part(&rows->others, rows->is_baij));
    PetscCall(PetscFree2(rows->merged_start, rows->merged_column));
    return PetscFree(rows->merged_value);
}

/* The finaliser of SplitMix64. */
static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* A sum, so that the entries' terms are computed side by side. */
static uint64_t sum_entries(const part *p, PetscInt first_column, const PetscInt *global)
{
    uint64_t sum = 0;
    for (PetscInt row = 0; row < p->rows; row++) {
        const uint64_t of_row = scramble(row + 1);
        for (PetscInt k = p->start[row]; k < p->start[row + 1]; k++)
            sum += scramble(of_row + (global ? global[p->column[k]] : first_column + p->column[k]));
    }
    return sum;
}

uint64_t rows_fingerprint(const local_rows *rows)
{
    const uint64_t shape =
        scramble(scramble(scramble(rows->own.rows) + rows->block_size) + rows->has_own_first);
    return shape + sum_entries(&rows->own, rows->first_column, NULL) +
           sum_entries(&rows->others, 0, rows->other_column);
}

/* The entry of `others` that follows the row's own columns. */
static PetscInt split_of(const local_rows *rows, PetscInt row)
{
    const part *others = &rows->others;
    PetscInt k = others->start[row];
    while (!rows->has_own_first && k < others->start[row + 1] &&
           rows->other_column[others->column[k]] < rows->first_column)
        k++;
    return k;
}

PetscErrorCode rows_get_pattern(local_rows *rows, const PetscInt **start, const PetscInt **column)
{
    const part *own = &rows->own, *others = &rows->others;
    *start = own->start;
    *column = own->column;
    if (!others->mat)
        return PETSC_SUCCESS;
    PetscCall(
        PetscMalloc2(own->rows + 1, &rows->merged_start, rows->entries, &rows->merged_column));
    PetscInt *merged = rows->merged_column, next = 0;
    for (PetscInt row = 0; row < own->rows; row++) {
        const PetscInt split = split_of(rows, row);
        rows->merged_start[row] = next;
        for (PetscInt k = others->start[row]; k < split; k++)
            merged[next++] = rows->other_column[others->column[k]];
        for (PetscInt k = own->start[row]; k < own->start[row + 1]; k++)
            merged[next++] = rows->first_column + own->column[k];
        for (PetscInt k = split; k < others->start[row + 1]; k++)
            merged[next++] = rows->other_column[others->column[k]];
    }
    rows->merged_start[own->rows] = next;
    *start = rows->merged_start;
    *column = merged;
    return PETSC_SUCCESS;
}

static PetscScalar *append(PetscScalar *to, const part *from, PetscInt begin, PetscInt end,
                           size_t area)
{
    const size_t count = (end - begin) * area;
    return count ? mempcpy(to, from->value + begin * area, count * sizeof *to) : to;
}

PetscErrorCode rows_get_values(local_rows *rows, const PetscScalar **value)
{
    part *own = &rows->own, *others = &rows->others;
    const size_t area = rows->block_size * rows->block_size;
    PetscCall(get_part_values(own, rows->is_baij));
    *value = own->value;
    if (!others->mat)
        return PETSC_SUCCESS;
    PetscCall(get_part_values(others, rows->is_baij));
    PetscCall(PetscMalloc1(rows->entries * area, &rows->merged_value));
    PetscScalar *to = rows->merged_value;
    for (PetscInt row = 0; row < own->rows; row++) {
        const PetscInt split = split_of(rows, row);
        to = append(to, others, others->start[row], split, area);
        to = append(to, own, own->start[row], own->start[row + 1], area);
        to = append(to, others, split, others->start[row + 1], area);
    }
    *value = rows->merged_value;
    return PETSC_SUCCESS;
}
