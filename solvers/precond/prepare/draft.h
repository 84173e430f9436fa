/* This rank's rows of P A Q on the host, while P, Q and the fill are being chosen. */
#pragma once

#include "prepare.h"
#include "scaling.h"

typedef struct {
    weft_context *context;
    wf_failure *failure;
    wf_preparation how;
    int64_t first, count; /* of the rank's rows */

    /* A's rows in their own order, with the global columns of A Q. */
    int64_t *start, *column;
    void *value;
    weft_type type;

    /* Which of the rank's rows and columns of A comes at each place. */
    int32_t *row_at, *column_at;
    wf_scaling scaling; /* of A; all NULL unless it was matched */
} wf_draft;

/* Starts with P = Q = I. */
wf_draft wf_draft_create(weft_matrix *a, wf_preparation how);
void wf_draft_destroy(wf_draft *draft);

/* Collective. Chooses P and Q. */
void wf_draft_permute(wf_draft *draft, const wf_layout *layout);

/* The diagonal block of `count` rows from the rank's row `first`, with its values and the draft's
 * scaling; or as a pattern with an entry for each square of `grain` rows that has any. */
wf_rows wf_draft_block(const wf_draft *draft, int64_t first, int64_t count);
wf_rows wf_draft_pattern(const wf_draft *draft, int64_t first, int64_t count, int grain);
