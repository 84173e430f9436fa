/* A matrix: each lane's rows as sorted CSR, and the storage that products use, made on demand. */
#pragma once

#include "entry_order.h"
#include "vector.h"

struct weft_matrix {
    weft_context *context;
    _Atomic int references;
    weft_type type;
    wf_layout rows, cols; /* alike if the matrix is square */

    /* Columns are numbered as kernels/columns.h says; `ghost` has the ghosts' global
     * numbers. */
    wf_extent entries, ghosts;
    wf_array *start, *column, *value, *ghost;

    /* Over all ranks. */
    int64_t all_entries, longest_row;
    double largest_value; /* of real and imaginary parts */
    bool is_unmeasured;   /* `largest_value` awaits wf_matrix_measure */

    wf_entry_order order;
    wf_array *staging, *report; /* scratch for new values, made by the first call that needs it */

    /* What the caller has said of its near-null vectors: mode[row modes + m], in its type. */
    int block_size, modes;
    wf_array *mode;

    struct wf_derivation *derivation; /* NULL unless the algebra made it */
    struct wf_storage *storage;
    bool serves_briefly; /* in a few dozen products, never narrowed */
    struct wf_companions *companions;

    /* Counts of the changes of values and of the storage's layout, alike on all ranks. After one of
     * the layout, operators narrowed and graphs recorded before it may only be destroyed, and
     * wf_exact_operator must be called again. */
    int64_t version, storage_version;

    struct {
        bool is_known, is_hermitian; /* but for rounding */
        int64_t version;
    } symmetry;

    double setup_seconds; /* spent on it since its CSR arrays reached the lanes */
};

static inline double wf_mean_row_length(const weft_matrix *matrix)
{
    return (double)matrix->all_entries / (double)(matrix->rows.size > 0 ? matrix->rows.size : 1);
}

/* Collective. A matrix with `rows` on this rank, and no entries yet. NULL if the sizes or the type
 * are invalid. */
weft_matrix *wf_matrix_create(weft_context *context, weft_type type, int64_t rows, int64_t cols);

/* The same with these splits, which must be alike if their sizes are. */
weft_matrix *wf_matrix_create_split(weft_context *context, weft_type type, const wf_layout *rows,
                                    const wf_layout *cols);

/* A matrix with room for values on the pattern of `a`, which it shares and must not outlive. */
weft_matrix *wf_matrix_create_sharing(const weft_matrix *a);
weft_matrix *wf_matrix_create_sharing_as(const weft_matrix *a, weft_type type);

weft_matrix *wf_matrix_retain(weft_matrix *matrix);

/* Returns `made`, or destroys it and returns NULL if its context has failed. */
weft_matrix *wf_matrix_unless_failed(weft_matrix *made);

/* Ends a public call that makes a matrix: hands it over, or destroys it if the context failed. */
weft_status wf_matrix_deliver(weft_context *context, weft_matrix *made, weft_matrix **matrix);

/* Collective. Brings the storage, `largest_value` and `version` up to date with `value`, which was
 * rewritten in place. If a value is not finite it fails, and they stay as they were.
 *
 * A derived matrix may hold any value, and is only marked as unmeasured, which needs no wait. */
void wf_matrix_values_changed(weft_matrix *matrix);

/* Collective. Finds `largest_value` if the matrix is unmeasured; fails if a value is not finite. */
void wf_matrix_measure(weft_matrix *matrix);

/* The matrix's `report`, a wf_import_report on each lane, cleared for a pass over new values. */
wf_array *wf_matrix_begin_report(weft_matrix *matrix);

/* Collective. What `table`, on the host with a value for each of this rank's rows, has for a global
 * row; the row itself if there is no table. */
int64_t wf_look_up_row(const weft_matrix *matrix, const int64_t *table, int64_t row);

/* This rank's row starts, counted through all its lanes, and their end. */
void wf_matrix_read_starts(const weft_matrix *matrix, int64_t *start);

/* The first operands of a kernel that visits each entry. */
#define WF_ROWS_OF(matrix) .rows = &(matrix)->rows.count, .start = (matrix)->start

/* The operands that turn a lane's columns, or the matrix's, into global ones. */
#define WF_COLUMNS(layout, ghost_)                                                                 \
    .first_own = &(layout)->first, .own = &(layout)->count, .ghost = (ghost_)
#define WF_COLUMNS_OF(matrix)                                                                      \
    .column = (matrix)->column, WF_COLUMNS(&(matrix)->cols, (matrix)->ghost)
