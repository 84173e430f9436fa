/* How products store a matrix: a main format, diagonals or slices, and a remainder for the entries
 * that it leaves. kernels/ops/matrices describes each. The values are kept apart, in a wf_operator.
 */
#pragma once

#include "halo.h"
#include "product.h"

typedef struct {
    wf_extent count, stored; /* the stored diagonals come first, then the constant ones */
    wf_extent stride, reach;
    wf_array *survey; /* NULL unless this is the main format */
    wf_array *diagonal, *mask;
    wf_array
        *is_broken; /* an int, set by values that do not suit the packing; NULL if not packed */
    bool stays_spread;
} wf_diagonals;

typedef struct {
    wf_extent count;
    wf_array *slice, *ranking, *gap;
} wf_slices;

typedef struct {
    wf_extent rows, entries, segments;
    bool has_segments, has_short_rows;
    wf_array *row, *column, *in_one_row;
} wf_remainder;

typedef struct wf_storage {
    bool is_plain; /* the CSR arrays serve instead, and only the halo is made */
    int longest;   /* rows with more entries go to the remainder, whole */
    wf_diagonals diagonals;
    wf_slices slices;
    wf_extent main_values;
    wf_remainder remainder;
    wf_halo halo;
    wf_operator exact;
} wf_storage;

/* Sets the matrix's `storage`, unless it fails. */
void wf_analyse(weft_matrix *matrix);

/* Collective. Copies the matrix's values into its storage, which a failure destroys. */
void wf_storage_refill(weft_matrix *matrix);

void wf_storage_destroy(wf_storage *storage);

/* ---- The steps of the analysis, each of which fills in its part of the matrix's storage ---- */

/* Whether a matrix that `serves_briefly` had better stay plain. */
bool wf_plain_suits(const weft_matrix *matrix);

/* Samples the rows, and sets `survey` if diagonals are the format to use. */
void wf_diagonals_choose(const weft_matrix *matrix);

/* Returns, for each row and one more, the number of remainder entries before it. */
wf_array *wf_remainder_build(const weft_matrix *matrix);

void wf_diagonals_build(const weft_matrix *matrix);
void wf_slices_build(const weft_matrix *matrix, const wf_array *left_start);

/* ---- The steps of a refill ---- */

/* Returns whether the values suit the packing. If not, they are wrong until they are unpacked. */
bool wf_diagonals_refill(const weft_matrix *matrix);
void wf_diagonals_unpack(const weft_matrix *matrix);
void wf_slices_refill(const weft_matrix *matrix);
void wf_remainder_refill(const weft_matrix *matrix);

#define WF_GIVEN_ROWS(matrix)                                                                      \
    .start = (matrix)->start, .column = (matrix)->column, .given = (matrix)->value,                \
    .own = &(matrix)->cols.count

/* ---- The parts of a product ---- */

void wf_plain_multiply(wf_graph *graph, const wf_operator *a, const wf_product *product,
                       wf_sums_fate sums);
void wf_diagonals_multiply(wf_graph *graph, const wf_diagonals *diagonals, const wf_operator *a,
                           const wf_product *product, wf_sums_fate sums);
void wf_slices_multiply(wf_graph *graph, const wf_slices *slices, const wf_operator *a,
                        const wf_product *product, wf_sums_fate sums);
void wf_remainder_multiply(wf_graph *graph, const wf_remainder *remainder, const wf_operator *a,
                           const wf_product *product, wf_sums_fate sums);

#define WF_PRODUCT_OPERANDS(product)                                                               \
    .alpha = (product)->alpha, .x = (product)->x, .y = (product)->y, .w = (product)->w,            \
    .dots = (product)->dots
#define WF_MAIN_PRODUCT_OPERANDS(product)                                                          \
    WF_PRODUCT_OPERANDS(product), .beta = (product)->beta, .d = (product)->d, .v = (product)->v
