#include "renumbered.h"

#include "harness.h"

reference *reference_renumbered(const reference *a)
{
    int64_t *place = scratch(a->rows, sizeof *place);
    for (int64_t row = 0; row < a->rows; row++) {
        const int64_t other = random_below(row + 1);
        place[row] = place[other];
        place[other] = row;
    }
    reference *renumbered = reference_create(a->type, a->rows, a->cols);
    for (const triplet *entry = a->entries; entry < a->entries + a->count; entry++)
        reference_add(renumbered, place[entry->row], place[entry->column], entry->value);
    return renumbered;
}
