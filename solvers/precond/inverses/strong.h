/* Square matrices made of some entries of another, and of an entry on the diagonal of every row.
 * One pass scales, prunes, takes a triangle and narrows, where the algebra would make four copies.
 * All calls are collective. They give NULL after a failure, and for a matrix that is NULL. */
#pragma once

#include "matrix.h"

typedef struct {
    weft_type type; /* the matrix's, or its single-precision form */
    bool is_scaled; /* entries are first divided by sqrt|a_ii a_jj| */
    double filter;  /* smaller entries are left out, */
    bool is_lower;  /* and so are those above the diagonal */
} wf_strength;

weft_matrix *wf_strong_entries(weft_matrix *matrix, wf_strength how);

/* These two take `matrix` over. The first copies it, and so lets go of a derived one's operands. */
weft_matrix *wf_detach(weft_matrix *matrix, bool is_lower);
weft_matrix *wf_shorten_rows(weft_matrix *matrix, int64_t most);
