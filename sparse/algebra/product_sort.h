/* The rows of A B that are too long for a team. Their products are sorted, a batch at a time. */
#pragma once

#include "product_operand.h"

/* Column k of a lane of A stands for its row k of B. */
typedef struct {
    weft_context *context;
    const weft_matrix *a;
    const wf_lane_rows *b;
} wf_multiplicands;

/* Some of each lane's rows. With no `row`, the first `count`. */
typedef struct {
    wf_extent count;
    wf_array *row;
} wf_row_list;

/* Where the values of alpha A B go: a pattern that holds that of A B. */
typedef struct {
    wf_number alpha;
    const wf_array *start, *column;
    wf_array *value;
} wf_product_target;

/* The first operands of the kernels of a product, and of those that find its values. */
#define WF_MULTIPLICANDS(in, rows)                                                                 \
    .list = (rows)->row, .a_start = (in)->a->start, .a_column = (in)->a->column,                   \
    .b_start = (in)->b->pattern.start, .b_column = (in)->b->pattern.column
#define WF_PRODUCT_VALUES(in, rows, to)                                                            \
    WF_MULTIPLICANDS(in, rows), .alpha = (to)->alpha, .a_value = (in)->a->value,                   \
                                .b_value = (in)->b->value, .start = (to)->start,                   \
                                .column = (to)->column, .value = (to)->value

typedef struct wf_product_sort wf_product_sort;

/* NULL if the list is empty, or on failure. The arguments must outlive it. */
wf_product_sort *wf_product_sort_create(const wf_multiplicands *in, const wf_row_list *rows);
void wf_product_sort_destroy(wf_product_sort *sort);

/* Writes the rows' columns or, with no `column`, puts their lengths in `start`. */
void wf_product_sort_pattern(const wf_product_sort *sort, wf_array *start, wf_array *column);

/* The first makes the room that the second needs. That writes only the entries that A B has. */
void wf_product_sort_reserve(wf_product_sort *sort);
void wf_product_sort_values(const wf_product_sort *sort, const wf_product_target *to);
