/* Whether two dense operands share an element. */
#include "view.h"

/* Whether b, once moved by so many rows and columns from a's first element, meets a. */
static bool blocks_meet(const weft_dense *a, const weft_dense *b, int64_t rows, int64_t cols)
{
    return -b->rows < rows && rows < a->rows && -b->cols < cols && cols < a->cols;
}

/* For equal strides, and first elements that are `distance` apart. */
static bool lattices_meet(const weft_dense *a, const weft_dense *b, int64_t distance)
{
    const bool by_rows = a->store->order == WEFT_ROW_MAJOR;
    const wf_strides strides = a->store->strides;
    const int64_t leading = by_rows ? strides.row : strides.column;
    const int64_t stride = by_rows ? strides.column : strides.row;
    for (int64_t lines = distance / leading - 1; lines <= distance / leading + 1; lines++) {
        const int64_t rest = distance - lines * leading, steps = rest / stride;
        if (rest % stride == 0 &&
            blocks_meet(a, b, by_rows ? lines : steps, by_rows ? steps : lines))
            return true;
    }
    return false;
}

bool wf_dense_overlap(const weft_dense *a, const weft_dense *b)
{
    const wf_store *of_a = a->store, *of_b = b->store;
    const int64_t span_a = wf_dense_span(a);
    const int64_t span_b = wf_dense_span(b);
    if (span_a == 0 || span_b == 0)
        return false;
    if (of_a->vector == of_b->vector)
        return blocks_meet(a, b, b->first_row - a->first_row, b->first_col - a->first_col);
    if (!of_a->lent || !of_b->lent)
        return false;
    const int64_t size = wf_size_of(of_a->own.type);
    const int64_t bytes = (intptr_t)of_b->lent - (intptr_t)of_a->lent +
                          (wf_dense_offset(b) - wf_dense_offset(a)) * size;
    if (bytes >= span_a * size || -bytes >= span_b * size)
        return false;
    const bool are_alike = of_a->order == of_b->order && of_a->strides.row == of_b->strides.row &&
                           of_a->strides.column == of_b->strides.column;
    return !are_alike || bytes % size != 0 || lattices_meet(a, b, bytes / size);
}
