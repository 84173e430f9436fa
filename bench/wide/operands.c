#include "operations.h"
#include "support.h"

#include <stdlib.h>

static bool is_single(weft_type type)
{
    return type == WEFT_FLOAT || type == WEFT_COMPLEX_FLOAT;
}

static int parts_of(weft_type type)
{
    return type == WEFT_COMPLEX_DOUBLE || type == WEFT_COMPLEX_FLOAT ? 2 : 1;
}

static void *values_of(weft_type type, int64_t count)
{
    return allocate(count * parts_of(type), is_single(type) ? sizeof(float) : sizeof(double));
}

static void put_real(weft_type type, void *values, int64_t i, double value)
{
    if (is_single(type))
        ((float *)values)[i * parts_of(type)] = (float)value;
    else
        ((double *)values)[i * parts_of(type)] = value;
}

static void make_arrays(operands *all, const host_matrix *a, weft_type type)
{
    const int64_t entries = a->start[a->rows];
    int64_t *row = allocate(entries, sizeof *row), *column = allocate(entries, sizeof *column);
    void *value = values_of(type, entries), *reversed = values_of(type, entries);
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            row[entries - 1 - k] = i;
            column[entries - 1 - k] = a->column[k];
            put_real(type, value, k, a->value[k]);
            put_real(type, reversed, entries - 1 - k, a->value[k]);
        }
    all->csr = (weft_arrays){a->rows,   a->rows, entries, a->start,
                             a->column, value,   type,    .index_type = WEFT_INT64};
    all->coo = (weft_arrays){a->rows, a->rows,  entries, row,
                             column,  reversed, type,    .index_type = WEFT_INT64};
}

operands operands_create(weft_context *context, const host_matrix *a, weft_type type)
{
    operands all = {.context = context,
                    .reversal = allocate(a->rows, sizeof(int32_t)),
                    .host_b = values_of(type, a->rows),
                    .host_x = values_of(type, a->rows)};
    make_arrays(&all, a, type);
    for (int64_t i = 0; i < a->rows; i++) {
        all.reversal[i] = (int32_t)(a->rows - 1 - i);
        put_real(type, all.host_b, i, (double)(i * 7919 % 101) / 50 - 0.9);
    }
    require(weft_matrix_create_csr(context, &all.csr, &all.a));
    require(weft_vector_create(context, type, a->rows, &all.b));
    require(weft_vector_create(context, type, a->rows, &all.x));
    require(weft_vector_set(all.b, all.host_b, WEFT_HOST));
    for (int k = 0; k < 2; k++) {
        require(weft_dense_create(context, type, a->rows, 1, WEFT_ROW_MAJOR, &all.one[k]));
        require(weft_dense_create(context, type, a->rows, SEVERAL_VECTORS, WEFT_ROW_MAJOR,
                                  &all.several[k]));
    }
    return all;
}

void operands_destroy(operands *all)
{
    for (int k = 0; k < 2; k++) {
        weft_dense_destroy(all->one[k]);
        weft_dense_destroy(all->several[k]);
    }
    weft_vector_destroy(all->b);
    weft_vector_destroy(all->x);
    weft_matrix_destroy(all->a);
    const void *const arrays[] = {all->csr.value, all->coo.row, all->coo.column, all->coo.value,
                                  all->reversal,  all->host_b,  all->host_x};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        free((void *)arrays[k]);
}
