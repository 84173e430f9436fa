/* A weft_matrix that follows a Mat. */
#pragma once

#include "common.h"

/* In rising order of what a solver must do about it. */
typedef enum { UNCHANGED, NEW_VALUES, NEW_PATTERN, REFUSED } change;

typedef struct {
    weft_matrix *matrix;
    PetscObjectId id;
    PetscObjectState state, pattern_state;
    uint64_t fingerprint;
    Mat merged; /* on a device, the parts of a parallel matrix side by side */
} mirror;

/* Whether `mat` stores its entries, in any format. */
PetscErrorCode has_entries(Mat mat, bool *has);

/* Makes the mirror that of `mat`, or of its transpose, or empty for NULL. The weft_matrix is
 * replaced only for a new pattern. If Weft refuses the values, weft_error_message() says why. */
PetscErrorCode mirror_follow(mirror *m, weft_context *context, Mat mat, bool transposes,
                             change *found);
PetscErrorCode mirror_clear(mirror *m);
