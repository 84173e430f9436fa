/* A matrix whose values are drawn from those of another: a transpose, a permutation or a part. */
#pragma once

#include "halo.h"
#include "matrix.h"

/* Its rows, before they are a matrix's. */
typedef struct {
    wf_layout rows, cols;
    wf_extent entries;
    wf_array *start, *global; /* as wf_assemble_pattern takes them */
    wf_array *origin;         /* of each value, as the kernel `draw_values` reads it */
    wf_halo arrivals;         /* the operand's entries that come from other lanes */
    bool conjugates;
} wf_drawing;

/* Fails if a lane has more entries than origins can number. */
bool wf_can_draw(weft_context *context, const wf_extent *entries, const char *name);

/* Collective. The derived matrix, which takes over all that `drawing` holds; or NULL. */
weft_matrix *wf_matrix_draw(weft_matrix *a, wf_drawing *drawing, const char *name);

/* The same for a `result` that has its pattern, or is NULL: only the drawing's last three fields
 * count. */
weft_matrix *wf_draw_values(weft_matrix *result, weft_matrix *a, wf_drawing *drawing,
                            const char *name);
