#include "history.h"

void history_note(void *history, const weft_progress *progress)
{
    cli_history *kept = history;
    if (progress->iteration != (int64_t)kept->count << kept->halvings)
        return;
    if (kept->count == HISTORY_POINTS) {
        kept->count /= 2;
        kept->halvings++;
        for (int k = 0; k < kept->count; k++)
            kept->residual[k] = kept->residual[2 * k];
    }
    kept->residual[kept->count++] = progress->residual_norm / progress->b_norm;
}
