/* Finding the blocks of a system of equations in its pattern. */
#pragma once

#include "matrix.h"

/* Collective. Whether a lane's rows are not a whole number of such blocks. */
bool wf_cuts_blocks(const weft_matrix *matrix, int block);

/* Collective. Whether a square matrix consists of full blocks of this size that no lane cuts. */
bool wf_has_blocks(const weft_matrix *matrix, int block);

/* Collective. The largest size for which it does. */
int wf_find_block_size(const weft_matrix *matrix);
