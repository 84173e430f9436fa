/* What the runtime knows of each kernel, from its row of the table. */
#pragma once

#include "kernel_list.h"

enum { WF_MOST_OPERAND_BYTES = 224, WF_MOST_ARRAYS = 28 };

typedef enum { WF_END_OF_OPERANDS, WF_INPUT, WF_OUTPUT, WF_COUNTS_PER_LANE } wf_operand_role;

/* An operand that must be resolved for a lane; values need nothing. */
typedef struct {
    wf_operand_role role;
    size_t offset;
} wf_operand;

typedef struct {
    const char *name;
    int sums;
    size_t operand_bytes;
    const wf_operand *operands;
} wf_kernel_row;

wf_kernel_row wf_kernel_row_of(wf_kernel kernel);
