/* What a kind of matrix gives the gallery. A new kind is one of these and one line in gallery.c. */
#pragma once

#include "failure.h"

#include <stddef.h>

/* A row being generated, in ascending order of columns. */
typedef struct {
    int64_t length;
    int64_t *column;
    double *value;
} wf_row;

static inline void wf_row_append(wf_row *row, int64_t column, double value)
{
    row->column[row->length] = column;
    row->value[row->length++] = value;
}

/* One matrix of a kind: what its rows share. */
typedef struct {
    int64_t size;
    int64_t longest_row; /* no row has more entries */
    void *tables;        /* the kind's own, in one allocation for free() */
} wf_model;

typedef struct {
    const char *name;
    int usual_row; /* the entries of a row that is far from the boundary, on average */

    /* The number of rows; in double, so that no size overflows. */
    double (*order)(double size);

    /* Completes a model that has only its size. */
    bool (*prepare)(wf_model *model, wf_failure *failure);

    /* Appends the entries of row `index` to an empty `row`. */
    void (*generate_row)(const wf_model *model, int64_t index, wf_row *row);
} wf_kind;

extern const wf_kind wf_poisson, wf_reservoir, wf_convection, wf_elasticity, wf_cloud;
