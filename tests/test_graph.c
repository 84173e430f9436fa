/* The task layer: the kernel table, the primitives, and the edges that the executors
 * must honour. */
#include "configurations.h"
#include "harness.h"

#include "codelets.h"
#include "ordering.h"

#include <stdlib.h>

static void leave(void *context)
{
    wf_leave(context);
}

static weft_context *enter(void **state)
{
    wf_enter(*state);
    defer(leave, *state);
    return *state;
}

static void destroy_array(void *array)
{
    wf_array_destroy(array);
}

static void destroy_graph(void *graph)
{
    wf_graph_destroy(graph);
}

static wf_array *owned(wf_array *array)
{
    expect_true(array);
    defer(destroy_array, array);
    return array;
}

/* Lanes get pieces of different sizes, and the second gets none. */
static wf_extent uneven(const weft_context *context, int64_t size)
{
    wf_extent count = {{0}};
    FOR_LANES (lane, context)
        count.of[lane] = lane == 1 ? 0 : size + (int64_t)37 * lane;
    return count;
}

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 24;
}

static void every_kernel_has_its_launchers(void **state)
{
    const bool on_gpu = ((weft_context *)*state)->on_gpu;
    enum { index_variants = 1, scalar_variants = 4, mixed_variants = WF_VARIANT_COUNT };
    const int wanted[WF_KERNEL_COUNT] = {
#define ROW(name, family, ...) family##_variants,
#define PRIMITIVE(...) index_variants,
#include "kernel_table.def"
    };
    for (int kernel = 0; kernel < WF_KERNEL_COUNT; kernel++)
        for (int variant = 0; variant < WF_VARIANT_COUNT; variant++)
            expect(!wf_find_launcher(on_gpu, kernel, variant) == (variant >= wanted[kernel]),
                   "%s, variant %d", wf_kernel_row_of(kernel).name, variant);
}

static void check_sorted(int64_t count, const uint64_t *given, const uint64_t *key,
                         const int64_t *tag, int64_t distinct)
{
    int64_t changes = count > 0;
    for (int64_t i = 0; i < count; i++) {
        expect_true(tag[i] >= 0 && tag[i] < count && given[tag[i]] == key[i]);
        if (i > 0) {
            expect_true(key[i - 1] < key[i] || (key[i - 1] == key[i] && tag[i - 1] < tag[i]));
            changes += key[i - 1] != key[i];
        }
    }
    expect_true(changes == distinct);
}

static void sort_is_stable_and_counts_distinct_keys(void **state)
{
    weft_context *context = enter(state);
    uint64_t random = 1;
    for (int bits = 1; bits <= 40; bits += 13) {
        const wf_extent count = uneven(context, 5000);
        const int64_t total = wf_total(context, &count);
        uint64_t *given = scratch(total, sizeof *given), *key = scratch(total, sizeof *key);
        int64_t *tag = scratch(total, sizeof *tag), done = 0;
        FOR_LANES (lane, context)
            for (int64_t i = 0; i < count.of[lane]; i++, done++) {
                given[done] = next_random(&random) % ((uint64_t)1 << bits);
                tag[done] = i;
            }

        wf_pairs pairs = wf_pairs_create(context, &count);
        wf_array_write_all(context, pairs.key, &count, given);
        wf_array_write_all(context, pairs.tag, &count, tag);
        wf_pairs_sort(context, &pairs, bits);
        wf_array_read_all(context, pairs.key, &count, key);
        const bool has_run = wf_array_read_all(context, pairs.tag, &count, tag);
        wf_pairs_destroy(&pairs);
        expect_true(has_run);
        done = 0;
        FOR_LANES (lane, context) {
            check_sorted(count.of[lane], given + done, key + done, tag + done,
                         pairs.distinct.of[lane]);
            done += count.of[lane];
        }
    }
}

enum { RING_SIZE = 3000, RING_TURNS = 1001 };

/* Each turn copies every lane's values to the next lane, and overwrites the source at once: an
 * executor that misses an edge between lanes loses or repeats a value. A CG step on constants
 * counts the turns and stops the loop. */
static void pass_round_ring(weft_context *context, wf_executor executor)
{
    const int lanes = context->lanes;
    const wf_extent size = wf_each(context, RING_SIZE), one = wf_each(context, 1);
    double *values = scratch((int64_t)lanes * RING_SIZE, sizeof *values);
    for (int i = 0; i < lanes * RING_SIZE; i++)
        values[i] = i;
    wf_array *held = owned(wf_array_of(context, &size, sizeof(double), values));
    wf_array *received = owned(wf_array_create(context, &size, sizeof(double)));
    wf_transfer ring[WF_MAX_LANES];
    wf_cg_state states[WF_MAX_LANES];
    wf_number dots[WF_MAX_LANES];
    FOR_LANES (lane, context) {
        ring[lane] = (wf_transfer){lane, (lane + 1) % lanes, 0, 0, RING_SIZE, 0};
        states[lane] = (wf_cg_state){.rho = 1};
        dots[lane] = (wf_number){1, 0};
    }
    wf_array *state = owned(wf_array_of(context, &one, sizeof *states, states));
    wf_array *curvature = owned(wf_array_of(context, &one, sizeof *dots, dots));
    wf_array *zero = owned(wf_array_zeros(context, &one, sizeof(double)));
    wf_array *r = owned(wf_array_create(context, &one, sizeof(double)));
    wf_array *progress = owned(wf_array_record(context, sizeof(wf_progress)));
    WF_RECORD(context->now, fill, WF_DOUBLE, &one, .value = {1, 0}, .y = r);
    WF_RECORD(context->now, start_progress, WF_INDEX, &one,
              .initial = {.limit = RING_TURNS, .ceiling = 1e9}, .progress = progress);

    wf_graph *loop = wf_graph_create_loop(context, progress, 1, executor);
    defer(destroy_graph, loop);
    do {
        wf_graph_exchange(loop, held, received, ring, lanes);
        WF_RECORD(loop, copy, WF_DOUBLE, &size, .x = received, .y = held);
        WF_RECORD(loop, cg_residual, WF_DOUBLE, &one, .state = state, .dots = curvature, .q = zero,
                  .r = r, .progress = progress);
    } while (!wf_graph_end_iteration(loop));
    wf_graph_close(loop);
    wf_graph_repeat(loop, WF_ALL_PASSES);

    wf_progress *ended = scratch(lanes, sizeof *ended);
    expect_true(wf_array_read_all(context, held, &size, values));
    expect_true(wf_array_read_each(context, progress, NULL, ended));
    FOR_LANES (lane, context) {
        expect_true(ended[lane].iterations == RING_TURNS && ended[lane].estimate == lanes);
        for (int i = 0; i < RING_SIZE; i++)
            expect_true(values[(lane + RING_TURNS) % lanes * RING_SIZE + i] ==
                        lane * RING_SIZE + i);
    }
}

static void fused_loop_honours_edges_between_lanes(void **state)
{
    pass_round_ring(enter(state), WF_FUSED);
}

static void dataflow_loop_honours_edges_between_lanes(void **state)
{
    pass_round_ring(enter(state), WF_DATAFLOW);
}

static void a_failure_is_reported_once_and_frees_everything(void **state)
{
    weft_context *context = *state;
    const int64_t bytes = context->bytes;
    const wf_extent too_many = wf_each(context, INT64_MAX / 4), few = wf_each(context, 10);
    wf_enter(context);
    expect_true(!wf_array_create(context, &too_many, sizeof(double)));
    wf_array *after = wf_array_zeros(context, &few, sizeof(double));
    WF_RECORD(context->now, fill, WF_DOUBLE, &few, .y = after);
    expect_status(wf_finish(context), WEFT_OUT_OF_MEMORY);
    expect_true(!after && context->bytes == bytes);
    expect_ok(weft_context_wait(context));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_kernel_has_its_launchers),
        TEST(sort_is_stable_and_counts_distinct_keys),
        TEST(fused_loop_honours_edges_between_lanes),
        TEST(dataflow_loop_honours_edges_between_lanes),
        TEST(a_failure_is_reported_once_and_frees_everything),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
