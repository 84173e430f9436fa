/* Each component is searched breadth first, from a pseudo-peripheral row (George and Liu, ACM TOMS
 * 5, 1979). */
#include "rcm.h"

#include "host_sort.h"

#include <stdlib.h>

enum { MOST_SEARCHES = 5 }; /* of one component, which keeps the time linear */

typedef struct {
    wf_pattern graph;
    bool *is_reached;
    uint64_t *key; /* room for a row's neighbours */
} searcher;

typedef struct {
    int64_t rows, depth;
    int64_t last; /* where the last level begins */
} levels;

/* Orders rows by degree, then by number. The low half is the row. */
static uint64_t key_of(const wf_pattern *graph, int32_t row)
{
    return (uint64_t)(graph->start[row + 1] - graph->start[row]) << 32 | (uint32_t)row;
}

/* Lists the neighbours that are new, by rising degree, and returns their number. */
static int64_t reach_neighbours(const searcher *state, int32_t row, int32_t *list)
{
    const wf_pattern *graph = &state->graph;
    int64_t count = 0;
    for (int64_t j = graph->start[row]; j < graph->start[row + 1]; j++)
        if (!state->is_reached[graph->column[j]]) {
            state->is_reached[graph->column[j]] = true;
            state->key[count++] = key_of(graph, graph->column[j]);
        }
    wf_sort_keys(state->key, count);
    for (int64_t i = 0; i < count; i++)
        list[i] = (int32_t)(state->key[i] & INT32_MAX);
    return count;
}

static levels search(const searcher *state, int32_t root, int32_t *order)
{
    levels found = {.rows = 1};
    order[0] = root;
    state->is_reached[root] = true;
    for (int64_t i = 0, level_end = 0; i < found.rows; i++) {
        if (i == level_end) {
            found.depth++;
            found.last = i;
            level_end = found.rows;
        }
        wf_prefetch_rows(&state->graph, order, i, found.rows);
        found.rows += reach_neighbours(state, order[i], order + found.rows);
    }
    return found;
}

static int32_t least_connected(const wf_pattern *graph, const int32_t *rows, int64_t count)
{
    int32_t best = rows[0];
    for (int64_t i = 1; i < count; i++)
        if (key_of(graph, rows[i]) < key_of(graph, best))
            best = rows[i];
    return best;
}

/* Starts again from the far end while that adds levels. Returns the component's size. */
static int64_t order_component(const searcher *state, int32_t root, int32_t *order)
{
    levels found = search(state, root, order);
    for (int64_t searches = 1, depth = 0; searches < MOST_SEARCHES && found.depth > depth;
         searches++) {
        depth = found.depth;
        root = least_connected(&state->graph, order + found.last, found.rows - found.last);
        for (int64_t i = 0; i < found.rows; i++)
            state->is_reached[order[i]] = false;
        found = search(state, root, order);
    }
    return found.rows;
}

static void reverse(int32_t *order, int64_t count)
{
    for (int64_t low = 0, high = count - 1; low < high; low++, high--) {
        const int32_t kept = order[low];
        order[low] = order[high];
        order[high] = kept;
    }
}

bool wf_order_symmetric(const wf_pattern *graph, int32_t *order, wf_failure *failure)
{
    const searcher state = {*graph, wf_allocate(failure, graph->rows, sizeof(bool)),
                            wf_allocate(failure, graph->rows, sizeof(uint64_t))};
    const bool has_memory = state.is_reached && state.key;
    for (int64_t row = 0, done = 0; has_memory && done < graph->rows; row++)
        if (!state.is_reached[row]) {
            const int64_t size = order_component(&state, (int32_t)row, order + done);
            reverse(order + done, size);
            done += size;
        }
    free(state.key);
    free(state.is_reached);
    return has_memory;
}

bool wf_reverse_cuthill_mckee(int64_t n, const int64_t *start, const int32_t *column,
                              int32_t *order, wf_failure *failure)
{
    wf_pattern graph = wf_symmetrise(n, start, column, failure);
    const bool is_ordered = graph.start && wf_order_symmetric(&graph, order, failure);
    wf_pattern_destroy(&graph);
    return is_ordered;
}
