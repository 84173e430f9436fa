/* Sends COO entries to the ranks that own their rows. */
#pragma once

#include "matrix.h"

/* Collective. The entries of this rank's rows, which here count from its first, in host memory and
 * in the order of the ranks that gave them. The caller frees the three arrays. Notes the route
 * in the matrix. */
weft_arrays wf_route_entries(weft_matrix *matrix, const weft_arrays *coo);

/* Collective. Sends new values by that route, and returns those that arrive, for free(). */
void *wf_route_values(const weft_matrix *matrix, const void *value, weft_memory memory);
