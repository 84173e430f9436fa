/* Whether to repartition: where the numbering is about as bad as a random one, the gain is worth
 * the time, and the graph has small cuts. */
#include "partition.h"

#include "expansion.h"

#include <math.h>

/* Measured on shuffled meshes, on Xeon cores: what a ghost adds to a lane's product, with the cache
 * misses that come with it, and what an entry adds to a rank's repartitioning. */
static const double seconds_per_ghost = 25e-9;
static const double seconds_per_entry_alone = 500e-9, seconds_per_entry_together = 1000e-9;

enum {
    ITERATIONS = 500,
    LEAST_ROWS = 1 << 16 /* a shorter vector stays in cache in any order */
};

/* What this rank's lanes would have if the columns off the diagonal were drawn at random. */
static int64_t ghosts_at_random(const weft_matrix *matrix)
{
    const double size = (double)matrix->cols.size;
    double ghosts = 0;
    FOR_LANES (lane, matrix->context) {
        const double own = (double)matrix->rows.count.of[lane];
        const double draws = fmax((double)matrix->entries.of[lane] - own, 0);
        ghosts += (size - own) * -expm1(-draws / size);
    }
    return (int64_t)ghosts;
}

static bool halos_cost_enough(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    const int64_t lanes = wf_all_lanes(context);
    const int64_t at_random = wf_ranks_sum(context, ghosts_at_random(matrix));
    const int64_t most_entries = wf_ranks_max(context, wf_total(context, &matrix->entries));
    /* No numbering spares the longest row its ghosts, if it is dense. */
    const int64_t ghosts = wf_all_ghosts(matrix) - matrix->longest_row * (lanes - 1) / lanes;

    const double gain = ITERATIONS * seconds_per_ghost * (double)ghosts / (double)lanes;
    const double cost = (double)most_entries *
                        (context->ranks > 1 ? seconds_per_entry_together : seconds_per_entry_alone);
    return 2 * ghosts > at_random && gain > cost;
}

/* GPUs multiply a shuffled mesh and move its ghosts some 100 times faster than a core does, but it
 * is a core that repartitions. */
bool wf_partition_pays(const weft_matrix *matrix)
{
    return matrix->rows.size >= LEAST_ROWS && wf_partition_fits(matrix) &&
           !wf_ranks_max(matrix->context, matrix->context->on_gpu) && halos_cost_enough(matrix) &&
           !wf_is_expander(matrix) && wf_agree(matrix->context);
}
