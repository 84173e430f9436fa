/* A check of weft_matrix_export. */
#pragma once

#include "reference.h"

#include <weft/weft_structure.h>

/* Exports `matrix` as `form` asks, which has no arrays, and fails unless this rank gets its share
 * of `a` and nothing else is written. Its share is `count` rows from `first`, or for CSC columns.
 */
void expect_export(weft_matrix *matrix, weft_export form, const reference *a, int64_t first,
                   int64_t count);
