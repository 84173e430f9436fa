/* Sends COO entries to the ranks that own their rows. */
#pragma once

#include "matrix.h"

/* Collective. The entries of this rank's rows, which here count from its first, in host memory and
 * in the order of the ranks that gave them. The caller frees the three arrays. */
weft_arrays wf_route_entries(const weft_matrix *matrix, const weft_arrays *coo);
