#include "contest.h"

#include <math.h>

enum { TIMED_RUNS = 3 };

double best_seconds(bool (*run)(void *state), void (*undo)(void *state), void *state)
{
    double best = INFINITY;
    for (int round = 0; round <= TIMED_RUNS; round++) {
        if (round > 0 && undo)
            undo(state);
        const double start = device_seconds();
        if (!run(state))
            return INFINITY;
        const double seconds = device_seconds() - start;
        if (round > 0)
            best = fmin(best, seconds);
    }
    return best;
}

typedef struct {
    weft_status (*make)(const problem *given, weft_matrix **made);
    const problem *given;
    weft_matrix *made;
} making;

static bool make_matrix(void *state)
{
    making *self = state;
    require(self->make(self->given, &self->made));
    return true;
}

static void unmake_matrix(void *state)
{
    weft_matrix_destroy(((making *)state)->made);
}

outcome time_making(weft_status (*make)(const problem *given, weft_matrix **made),
                    const problem *given)
{
    making self = {make, given, NULL};
    outcome result = {best_seconds(make_matrix, unmake_matrix, &self), 0, "-"};
    result.norm = norm_of_matrix(self.made);
    unmake_matrix(&self);
    return result;
}

double norm_of_matrix(weft_matrix *matrix)
{
    weft_matrix_info info;
    require(weft_matrix_get_info(matrix, &info));
    return info.frobenius;
}

double norm_on_device(const problem *given, const double *values, int64_t count)
{
    double norm;
    CHECK(cublasDnrm2_64(given->blas, count, values, 1, &norm));
    return norm;
}

static cudaMemPool_t pool(void)
{
    static cudaMemPool_t made;
    if (!made) {
        struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                              .location.type = cudaMemLocationTypeDevice};
        uint64_t keep_all = UINT64_MAX;
        CHECK(cudaGetDevice(&properties.location.id));
        CHECK(cudaMemPoolCreate(&made, &properties));
        CHECK(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &keep_all));
    }
    return made;
}

void *workspace_take(workspace *space, size_t bytes)
{
    void *block = NULL;
    if (space->count == sizeof space->block / sizeof *space->block)
        fail("a workspace has too many blocks");
    if (cudaMallocFromPoolAsync(&block, bytes > 0 ? bytes : 1, pool(), NULL) != cudaSuccess) {
        (void)cudaGetLastError();
        space->has_run_out = true;
        return NULL;
    }
    return space->block[space->count++] = block;
}

void workspace_return(workspace *space, void *block)
{
    for (int i = 0; i < space->count; i++)
        if (space->block[i] == block) {
            CHECK(cudaFreeAsync(block, NULL));
            space->block[i] = space->block[--space->count];
            return;
        }
}

void workspace_empty(workspace *space)
{
    while (space->count > 0)
        workspace_return(space, space->block[0]);
    space->has_run_out = false;
}

void workspace_trim(void)
{
    (void)cudaGetLastError(); /* of an algorithm that gave up */
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemPoolTrimTo(pool(), 0));
}
