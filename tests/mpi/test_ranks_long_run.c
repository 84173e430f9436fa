/* However long an application runs, Weft holds no more of anything than after its first steps. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "shares.h"

#include <dirent.h>
#include <malloc.h>

#ifdef WF_GPU
#include <gpu_runtime.h>
#endif

enum { STEPS = 10000, STEPS_WITH_PEERS = 200, SOLVERS = 20, CONTEXTS = 20, WARM_UP = 5 };

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

/* ---- What the process holds ---- */

static int communicators;

/* MPI's profiling interface lets these count the library's calls. */
#define COUNTING(change, function, parameters, ...)                                                \
    __attribute__((visibility("default"))) int function parameters                                 \
    {                                                                                              \
        communicators += (change);                                                                 \
        return P##function(__VA_ARGS__);                                                           \
    }
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own. */
COUNTING(1, MPI_Comm_dup, (MPI_Comm old, MPI_Comm *made), old, made)
COUNTING(colour != MPI_UNDEFINED, MPI_Comm_split,
         (MPI_Comm old, int colour, int key, MPI_Comm *made), old, colour, key, made)
COUNTING(1, MPI_Comm_split_type, (MPI_Comm old, int type, int key, MPI_Info info, MPI_Comm *made),
         old, type, key, info, made)
COUNTING(-1, MPI_Comm_free, (MPI_Comm * gone), gone)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#ifdef __SANITIZE_ADDRESS__
size_t __sanitizer_get_current_allocated_bytes(void);
#endif

static int64_t heap_bytes(void)
{
#ifdef __SANITIZE_ADDRESS__
    return (int64_t)__sanitizer_get_current_allocated_bytes();
#else
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
#endif
}

/* A context keeps its operations until it has 256, so this follows the heap through one cycle. */
static int64_t least_heap_bytes(weft_context *context)
{
    int64_t least = INT64_MAX;
    case_begin("measuring");
    weft_vector *vector = make_vector(context, real, 1, NULL);
    for (int i = 0; i < 256; i++) {
        expect_ok(weft_vector_fill(vector, 1));
        const int64_t bytes = heap_bytes();
        least = bytes < least ? bytes : least;
    }
    case_end();
    return least;
}

static int64_t free_device_bytes(const weft_context *context)
{
    size_t available = 0;
#ifdef WF_GPU
    size_t total = 0;
    expect_true(!context_info(context).on_gpu || hipMemGetInfo(&available, &total) == hipSuccess);
#else
    (void)context;
#endif
    return (int64_t)available;
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    expect(folder, "cannot open %s", path);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

typedef struct {
    int64_t heap, free_on_device;
    weft_context_info lanes;
    int communicators, files;
} holdings;

static holdings take_stock(const team *group)
{
    const int64_t heap = least_heap_bytes(group->context);
    expect_ok(weft_context_wait(group->context));
    MPI_Barrier(group->communicator);
    const holdings now = {heap, free_device_bytes(group->context), context_info(group->context),
                          communicators, count_entries("/proc/self/fd")};
    MPI_Barrier(group->communicator);
    return now;
}

/* The heap is not exactly flat, as malloc and MPI keep freed blocks. Returns how many arrays the
 * rounds allocated. */
static int64_t expect_flat(const team *group, int rounds, void (*round)(void *, int), void *data)
{
    const int64_t slack = 64 << 10;
    holdings before = {0};
    for (int i = -WARM_UP; i < rounds; i++) {
        if (i == 0)
            before = take_stock(group);
        case_begin("round %d", i);
        round(data, i + WARM_UP);
        case_end();
    }
    const int64_t allocations = context_info(group->context).allocations - before.lanes.allocations;
    const holdings after = take_stock(group);
    expect(after.heap - before.heap < slack, "the heap grew by %lld bytes",
           (long long)(after.heap - before.heap));
    expect_true(after.lanes.bytes == before.lanes.bytes);
    expect_true(after.lanes.peak_bytes == before.lanes.peak_bytes);
    expect_true(after.free_on_device >= before.free_on_device);
    expect_true(after.communicators == before.communicators && after.files == before.files);
    return allocations;
}

/* ---- The rounds ---- */

typedef struct {
    weft_arrays arrays[2]; /* of the steps, in turn */
    weft_matrix *a;
    weft_solver *solver;
    weft_vector *b, *x;
} stepper;

static stepper make_stepper(const team *group, const char *options)
{
    const reference *a = stencil_matrix(real, (stencil){4, 3, 1, HERMITIAN, true, true});
    const share own = own_share(group, EVEN, a->rows);
    stepper s = {{share_arrays(group, a, EVEN, (array_form){0}),
                  share_arrays(group, reference_scaled(a, 1.5), EVEN, (array_form){0})},
                 share_matrix(group, a, EVEN),
                 .b = share_vector(group, real, own, constant_numbers(a->rows, 1)),
                 .x = share_vector(group, real, own, NULL)};
    s.solver = make_solver(s.a, text("rtol=1e-3 %s", options));
    return s;
}

static void take_step(void *data, int step)
{
    const stepper *s = data;
    weft_result result;
    expect_ok(weft_matrix_set_values(s->a, s->arrays[step % 2].value, WEFT_HOST));
    expect_ok(weft_solver_refresh(s->solver));
    expect_ok(weft_solver_solve(s->solver, s->b, s->x, &result));
    expect_true(result.converged && result.iterations > 0);
}

static void time_steps(void **state)
{
    const team *world = *state;
    const bool is_alone = world->ranks == 1 && context_info(world->context).lanes == 1;
    stepper s = make_stepper(world, "pc=ic");
    expect_true(expect_flat(world, is_alone ? STEPS : STEPS_WITH_PEERS, take_step, &s) == 0);
}

/* The partitioner makes communicators too. */
static void use_new_solver(void *group, int round)
{
    static const char *const options[] = {"pc=jacobi partition=graph", "pc=ic", "pc=ainv"};
    stepper s = make_stepper(group, options[round % COUNT(options)]);
    take_step(&s, 1);
}

static void new_solvers(void **state)
{
    expect_flat(*state, SOLVERS, use_new_solver, *state);
}

static void use_new_context(void *world, int round)
{
    const int before = communicators;
    team *group = make_team(((const team *)world)->communicator);
    expect_true(group->ranks == 1 || communicators > before);
    use_new_solver(group, round);
}

static void new_contexts(void **state)
{
    expect_flat(*state, CONTEXTS, use_new_context, *state);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(time_steps), TEST(new_solvers), TEST(new_contexts)};
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
