/* On a lone lane, columns are global, so a pattern needs no assembly. */
#pragma once

#include "product_operand.h"

/* Makes the pattern's arrays the matrix's as they are, and gives it room for its values. */
void wf_adopt_pattern(weft_matrix *result, const wf_node_rows *pattern);
