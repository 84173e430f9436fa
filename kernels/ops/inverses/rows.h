/* A row of a matrix, a lane's own or a ghost's, with its columns by their global numbers. */
#pragma once

#include "columns.h"
#include "operands.h"
#include "shapes.h"

typedef struct {
    int64_t first_own, own;
    const int64_t *ghost;
} column_names;

typedef struct {
    int length;
    const source *value;
    const int64_t *global; /* NULL if the columns are a lane's, */
    const int32_t *local;  /* and so need names */
    column_names names;
} sparse_row;

KERNEL int64_t name_of(column_names names, int32_t column)
{
    return global_column(column, names.first_own, names.own, names.ghost);
}

KERNEL sparse_row own_row(const int64_t *start, const int32_t *column, const source *value,
                          column_names names, int64_t i)
{
    const sparse_row row = {(int)(start[i + 1] - start[i]), value + start[i], NULL,
                            column + start[i], names};
    return row;
}

/* Past the row's end, it is past every column. */
KERNEL int64_t column_at(sparse_row row, int k)
{
    if (k == row.length)
        return INT64_MAX;
    return row.global ? row.global[k] : name_of(row.names, row.local[k]);
}

/* The first entry whose column is not below `wanted`, or the length. */
KERNEL int first_from(sparse_row row, int64_t wanted)
{
    int low = 0;
    for (int high = row.length; low < high;) {
        const int middle = low + (high - low) / 2;
        if (column_at(row, middle) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

KERNEL wide value_in(sparse_row row, int64_t column)
{
    const int k = first_from(row, column);
    return column_at(row, k) == column ? (wide)row.value[k] : make_wide(0, 0);
}

/* A row's size is its diagonal entry or, where that is 0, its largest. */
KERNEL wide size_of_row(sparse_row row, wide diagonal)
{
    if (magnitude(diagonal) > 0)
        return diagonal;
    double largest = 0;
    UNROLL_BY(1)
    for (int k = 0; k < row.length; k++)
        largest = fmax(largest, magnitude((wide)row.value[k]));
    return make_wide(largest, 0);
}
