/* An assignment problem with the costs -log |a(i, j)|, solved by shortest augmenting paths. The
 * duals keep each reduced cost, cost - u[i] - v[j], at 0 if it is matched and no less otherwise.
 *
 * On a matrix with no geometry, exact searches take quadratic time. So once they have used up their
 * allowance, each ends at the first free column that it reaches. */
#include "matching.h"

#include "queue.h"

#include <stdlib.h>

enum { NONE = -1, LARGEST_DUAL = 200 };
enum { EXACT_VISITS = 20000000, EXACT_VISITS_OF_ENTRY = 4 };

typedef struct {
    const wf_rows *a;
    double *cost, *u, *v;
    int32_t *row_of, *column_of;

    /* Dijkstra's search over the columns. `reached` lists those whose distance is finite. */
    wf_queue queue;
    double *distance;
    int64_t *reached_from, *reached, reached_count;
    int64_t nearest_free;
    double settled; /* the distance up to which the search is complete */
    int64_t exact_visits_left;
} assignment;

static double reduced_cost(const assignment *s, int64_t row, int64_t k)
{
    const double cost = s->cost[k] - s->u[row] - s->v[s->a->column[k]];
    return cost < 0 ? 0 : cost;
}

static void pair(assignment *s, int64_t row, int64_t column)
{
    s->row_of[column] = (int32_t)row;
    s->column_of[row] = (int32_t)column;
}

/* Gives each row the largest dual, and then a free column that costs it nothing: its own first. */
static void start_greedily(assignment *s, const wf_scaling *scaling)
{
    const wf_rows *a = s->a;
    for (int64_t i = 0; i < a->count; i++) {
        s->row_of[i] = s->column_of[i] = NONE;
        s->distance[i] = INFINITY;
        double least = INFINITY;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            s->cost[k] = -log(scaling->row[i] * cabs(a->value[k]) * scaling->column[a->column[k]]);
            least = s->cost[k] < least ? s->cost[k] : least;
        }
        s->u[i] = isfinite(least) ? least : 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (a->column[k] == i && reduced_cost(s, i, k) == 0)
                pair(s, i, i);
    }
    for (int64_t i = 0; i < a->count; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (s->column_of[i] == NONE && s->row_of[a->column[k]] == NONE &&
                reduced_cost(s, i, k) == 0)
                pair(s, i, a->column[k]);
}

static double shortest_so_far(const assignment *s)
{
    return s->nearest_free == NONE ? INFINITY : s->distance[s->nearest_free];
}

static void reach_columns_of(assignment *s, int64_t row, double so_far)
{
    s->exact_visits_left -= s->a->start[row + 1] - s->a->start[row];
    for (int64_t k = s->a->start[row]; k < s->a->start[row + 1]; k++) {
        const int64_t j = s->a->column[k];
        const double distance = so_far + reduced_cost(s, row, k);
        if (distance >= s->distance[j] || distance >= shortest_so_far(s))
            continue;
        if (isinf(s->distance[j]))
            s->reached[s->reached_count++] = j;
        s->distance[j] = distance;
        s->reached_from[j] = row;
        if (s->row_of[j] == NONE)
            s->nearest_free = j;
        else
            wf_queue_put(&s->queue, j, distance);
    }
}

static void search_from(assignment *s, int64_t root)
{
    s->reached_count = 0;
    s->nearest_free = NONE;
    reach_columns_of(s, root, 0);
    s->settled = INFINITY;
    while (s->queue.count > 0 && isinf(s->settled)) {
        const int64_t j = wf_queue_take(&s->queue);
        if (s->distance[j] >= shortest_so_far(s) ||
            (s->nearest_free != NONE && s->exact_visits_left < 0))
            s->settled = s->distance[j];
        else
            reach_columns_of(s, s->row_of[j], s->distance[j]);
    }
    wf_queue_clear(&s->queue);
}

/* Matches `root` along the path that was found, and moves the duals so that it costs nothing. */
static void augment(assignment *s, int64_t root)
{
    const double length = fmin(s->settled, shortest_so_far(s));
    s->u[root] += length;
    for (int64_t r = 0; r < s->reached_count; r++) {
        const int64_t j = s->reached[r];
        if (s->distance[j] < length && s->row_of[j] != NONE) {
            s->v[j] -= length - s->distance[j];
            s->u[s->row_of[j]] += length - s->distance[j];
        }
        s->distance[j] = INFINITY;
    }
    for (int64_t j = s->nearest_free; j != NONE;) {
        const int64_t row = s->reached_from[j], freed = s->column_of[row];
        pair(s, row, j);
        j = freed;
    }
}

/* Returns whether every row has found a column. */
static bool match_rows(assignment *s)
{
    bool is_perfect = true;
    for (int64_t i = 0; i < s->a->count; i++) {
        if (s->column_of[i] != NONE)
            continue;
        search_from(s, i);
        if (s->nearest_free != NONE) {
            augment(s, i);
            continue;
        }
        /* No path through these columns will ever end at a free one, so no search enters again. */
        is_perfect = false;
        for (int64_t r = 0; r < s->reached_count; r++)
            s->distance[s->reached[r]] = 0;
    }
    return is_perfect;
}

static void pair_spare_rows(assignment *s)
{
    for (int64_t i = 0; i < s->a->count; i++)
        if (s->column_of[i] == NONE && s->row_of[i] == NONE)
            pair(s, i, i);
    for (int64_t i = 0, j = 0; i < s->a->count; i++)
        if (s->column_of[i] == NONE) {
            while (s->row_of[j] != NONE)
                j++;
            pair(s, i, j);
        }
}

static void scale_by_duals(const assignment *s, const wf_scaling *scaling)
{
    for (int64_t i = 0; i < s->a->count; i++)
        if (fabs(s->u[i]) > LARGEST_DUAL || fabs(s->v[i]) > LARGEST_DUAL)
            return;
    for (int64_t i = 0; i < s->a->count; i++) {
        scaling->row[i] *= exp(s->u[i]);
        scaling->column[i] *= exp(s->v[i]);
    }
}

wf_scaling wf_match(const wf_rows *a, int32_t *row_of, wf_failure *failure)
{
    const wf_scaling scaling = wf_equilibrate(a, failure);
    if (failure->status)
        return scaling;
    const int64_t n = a->count;
    assignment s = {.a = a,
                    .exact_visits_left = EXACT_VISITS + EXACT_VISITS_OF_ENTRY * a->start[n],
                    .cost = wf_allocate(failure, a->start[n], sizeof(double)),
                    .u = wf_allocate(failure, n, sizeof(double)),
                    .v = wf_allocate(failure, n, sizeof(double)),
                    .row_of = row_of,
                    .column_of = wf_allocate(failure, n, sizeof(int32_t)),
                    .queue = wf_queue_create(n, failure),
                    .distance = wf_allocate(failure, n, sizeof(double)),
                    .reached_from = wf_allocate(failure, n, sizeof(int64_t)),
                    .reached = wf_allocate(failure, n, sizeof(int64_t))};
    if (!failure->status) {
        start_greedily(&s, &scaling);
        if (match_rows(&s))
            scale_by_duals(&s, &scaling);
        else
            pair_spare_rows(&s);
    }
    free(s.cost);
    free(s.u);
    free(s.v);
    free(s.column_of);
    wf_queue_destroy(&s.queue);
    free(s.distance);
    free(s.reached_from);
    free(s.reached);
    return scaling;
}
