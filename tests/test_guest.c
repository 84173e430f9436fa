/* Weft inside an application, which finds its process as it left it. */
#include "configurations.h"
#include "device_memory.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "scratch_files.h"
#include "solving.h"
#include "systems.h"

#include <weft/weft_dense.h>
#include <weft/weft_graph.h>

#ifdef WF_GPU
#include <gpu_runtime.h>
#endif
#ifdef WF_GPU_NVIDIA
#include <cuda.h>
#endif

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

/* Uses the caller's thread, the workers and a request's thread, which lasts as long as the case. */
static void work_in(weft_context *context)
{
    const reference *a = easy_matrix(real);
    expect_solved(context, (solve_request){a, .options = "pc=ic precision=mixed rtol=1.5e-10"});
    async_system *system = queue_system(context, make_arrays(a, (array_form){0}), false, "pc=ainv");
    queue_solve(context, system, make_vector(context, real, a->rows, random_numbers(real, a->rows)),
                make_vector(context, real, a->rows, NULL));
    complete_system(system);
    expect_true(system->result.converged);
}

/* ---- The GPU ---- */

#ifdef WF_GPU

enum { VALUES = 1 << 20 };

typedef struct {
    int device;
    uint32_t *on_host, *on_device;
    hipStream_t stream;
    bool is_done;
} belongings;

static void *write_to_device(void *argument)
{
    belongings *own = argument;
    const size_t bytes = VALUES * sizeof(uint32_t);
    own->is_done = !hipSetDevice(own->device) && !hipMalloc((void **)&own->on_device, bytes) &&
                   !hipMemcpy(own->on_device, own->on_host, bytes, hipMemcpyHostToDevice) &&
                   !hipStreamCreateWithFlags(&own->stream, hipStreamNonBlocking);
    return NULL;
}

static void expect_no_context_on(int device)
{
#if defined(WF_GPU_NVIDIA) && CUDART_VERSION >= 12050
    __typeof__(&cuDevicePrimaryCtxGetState) get_state = NULL;
    unsigned flags = 0;
    int is_active = 1;
    expect_true(!cudaGetDriverEntryPointByVersion("cuDevicePrimaryCtxGetState", (void **)&get_state,
                                                  12000, 0, NULL));
    expect_true(get_state(device, &flags, &is_active) == CUDA_SUCCESS && !is_active);
#else
    (void)device;
#endif
}

static void *wait_for(void *context)
{
    return weft_context_wait(context) == WEFT_OK ? context : NULL;
}

static void *run_on_new_thread(void *(*job)(void *), void *argument)
{
    pthread_t thread;
    void *result = NULL;
    expect_true(!pthread_create(&thread, NULL, job, argument) && !pthread_join(thread, &result));
    return result;
}

#endif

/* Another thread writes the memory, so that this one has never chosen a device. */
static void a_first_start_spares_device_memory_and_unused_devices(void **state)
{
    (void)state;
#ifdef WF_GPU
    int devices = 0;
    if (hipGetDeviceCount(&devices) != hipSuccess || devices == 0)
        skip();
    belongings own = {devices - 1, scratch(VALUES, sizeof(uint32_t)), NULL, NULL, false};
    for (uint32_t i = 0; i < VALUES; i++)
        own.on_host[i] = i * 2654435761U;
    run_on_new_thread(write_to_device, &own);
    expect_true(own.is_done);

    case_begin("on the last device");
    weft_context *context = make_context(text("devices=%d", own.device));
    work_in(context);
    expect_true(run_on_new_thread(wait_for, context));
    case_end();
    for (int device = 0; device < own.device; device++)
        expect_no_context_on(device);

    const size_t bytes = VALUES * sizeof(uint32_t);
    assert_memory_equal(copy_to_host(own.on_device, bytes), own.on_host, bytes);
    expect_true(!hipStreamDestroy(own.stream) && !hipFree(own.on_device));
#else
    skip();
#endif
}

static void a_chosen_device_stays_current(void **state)
{
    (void)state;
#ifdef WF_GPU
    int devices = 0, current = -1;
    if (hipGetDeviceCount(&devices) != hipSuccess || devices < 2)
        skip();
    for (int chosen = 0; chosen < 2; chosen++) {
        expect_true(!hipSetDevice(chosen) && !hipFree(NULL));
        case_begin("device %d", chosen);
        weft_context *context = make_context(text("devices=%d", 1 - chosen));
        expect_true(!hipGetDevice(&current) && current == chosen);
        work_in(context);
        expect_true(!hipGetDevice(&current) && current == chosen);
        case_end();
        expect_true(!hipGetDevice(&current) && current == chosen);
    }
#else
    skip();
#endif
}

/* ---- The process ---- */

static char *describe_process(void)
{
    char *description = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&description, &size);
    sigset_t blocked;
    cpu_set_t cores;
    expect_true(stream && !pthread_sigmask(SIG_BLOCK, NULL, &blocked) &&
                !sched_getaffinity(0, sizeof cores, &cores));
    for (int each = 1; each < SIGSYS; each++) {
        struct sigaction action = {0};
        sigaction(each, NULL, &action);
        (void)fprintf(stream, "signal %d: %p %x %d\n", each, (void *)action.sa_handler,
                      (unsigned)action.sa_flags, sigismember(&blocked, each));
    }
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores))
            (void)fprintf(stream, "core %d\n", core);
    (void)fprintf(stream, "locale %s %p %.1f\n", setlocale(LC_ALL, NULL),
                  (void *)uselocale((locale_t)0), 0.5);
    (void)fprintf(stream, "traps %x, rounding %x\n", (unsigned)fegetexcept(),
                  (unsigned)fegetround());
    for (char **entry = environ; *entry; entry++)
        (void)fprintf(stream, "%s\n", *entry);
    expect_true(fclose(stream) == 0);
    defer(free, description);
    return description;
}

static void restore_locale(void *unused)
{
    (void)unused;
    (void)setlocale(LC_NUMERIC, "C");
}

static void signals_locale_binding_and_environment_stay(void **state)
{
    (void)state;
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        print_message("There is no locale with a decimal comma.\n");
    defer(restore_locale, NULL);
    const char *before = describe_process();
    case_begin("with a context");
    weft_context *context = make_context("workers=2 memory=0.5G");
    work_in(context);
    const number half = 0.5;
    const char *path = scratch_path("half.mtx");
    expect_ok(weft_vector_write(make_vector(context, real, 1, &half), path));
    expect_same(1, read_vector_file(context, path, real, 1), &half);
    assert_string_equal(describe_process(), before);
    case_end();
    assert_string_equal(describe_process(), before);
}

/* If a thread of Weft's took it, the signal would end the process. */
static void the_application_can_wait_for_a_signal(void **state)
{
    (void)state;
    if (gpu_is_tested())
        skip(); /* its driver has threads of its own */
    work_in(make_context("workers=2"));
    sigset_t awaited, mask;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    expect_true(!pthread_sigmask(SIG_BLOCK, &awaited, &mask) && !kill(getpid(), SIGUSR1));
    expect_true(sigtimedwait(&awaited, NULL, &(struct timespec){.tv_sec = 10}) == SIGUSR1);
    expect_true(!pthread_sigmask(SIG_SETMASK, &mask, NULL));
}

static void end_traps(void *unused)
{
    (void)unused;
    fedisableexcept(FE_ALL_EXCEPT);
}

static void floating_point_traps_stay_set_and_do_not_fire(void **state)
{
    (void)state;
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    const reference *a = easy_matrix(real);
    const void *infinite = pack(real, a->rows, constant_numbers(a->rows, INFINITY));
    (void)feclearexcept(FE_ALL_EXCEPT);
    if (feenableexcept(traps) < 0)
        skip();
    defer(end_traps, NULL);
    weft_context *context = make_context("workers=2");
    work_in(context);

    weft_vector *b = make_vector(context, real, a->rows, NULL);
    weft_result result;
    expect_ok(weft_vector_set(b, infinite, WEFT_HOST));
    expect_ok(weft_vector_combine(1, b, -1, b));
    expect_status(weft_solver_solve(make_solver(make_matrix(context, a), NULL), b,
                                    make_vector(context, real, a->rows, NULL), &result),
                  WEFT_BAD_ARGUMENT);
    expect_true(fegetexcept() == traps);
}

static void floating_point_flags_stay_as_they_were(void **state)
{
    (void)state;
    const int flags = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    (void)feclearexcept(FE_ALL_EXCEPT);
    (void)feraiseexcept(FE_OVERFLOW);
    weft_context *context = make_context("workers=1");
    make_solver(make_matrix(context, reference_scaled(easy_matrix(real), 0)), NULL);
    work_in(context);
    expect_true(fetestexcept(flags) == FE_OVERFLOW);
}

/* ---- Many objects ---- */

enum { SOLVERS = 3, ROUNDS = 2 };

/* Returns NULL, or what went wrong. cmocka's checks serve only the main thread. */
static void *solve_in_own_context(void *options)
{
    static const char *const pcs[SOLVERS] = {"pc=jacobi", "pc=ic", "pc=ainv"};
    weft_context *context = NULL;
    weft_source *source = NULL;
    weft_matrix *a = NULL;
    weft_vector *b = NULL, *x = NULL;
    weft_solver *solvers[SOLVERS] = {0};
    weft_result results[ROUNDS][SOLVERS];
    bool ok = !weft_context_create(options, &context) &&
              !weft_source_open(context, "gallery:poisson:4", &source) &&
              !weft_source_get_matrix(source, WEFT_DOUBLE, &a) &&
              !weft_vector_create(context, WEFT_DOUBLE, 64, &b) &&
              !weft_vector_create(context, WEFT_DOUBLE, 64, &x) && !weft_vector_fill(b, 1);
    for (int k = 0; k < SOLVERS; k++)
        ok = ok && !weft_solver_create(a, pcs[k], &solvers[k]);
    for (int round = 0; round < ROUNDS; round++)
        for (int k = 0; k < SOLVERS; k++) {
            weft_result *result = &results[round][k];
            ok = ok && !weft_vector_fill(x, 0) && !weft_solver_solve(solvers[k], b, x, result) &&
                 result->converged && result->residual == results[0][k].residual;
        }
    for (int k = 0; k < SOLVERS; k++)
        weft_solver_destroy(solvers[k]);
    weft_vector_destroy(x);
    weft_vector_destroy(b);
    weft_matrix_destroy(a);
    weft_source_close(source);
    weft_context_destroy(context);
    return ok ? NULL : options;
}

/* The first context spares the others a start of StarPU, which would change the environment. */
static void threads_have_their_own_contexts_and_solvers(void **state)
{
    (void)state;
    static char *const options[] = {"workers=1", "workers=2", "device=cpu workers=2"};
    make_context("workers=2");
    make_context("device=cpu workers=2");
    pthread_t threads[COUNT(options)];
    void *failed[COUNT(options)];
    for (int i = 0; i < COUNT(options); i++)
        expect_true(!pthread_create(&threads[i], NULL, solve_in_own_context, options[i]));
    for (int i = 0; i < COUNT(options); i++)
        expect_true(!pthread_join(threads[i], &failed[i]));
    for (int i = 0; i < COUNT(options); i++)
        expect(!failed[i], "the thread with %s failed", options[i]);
}

/* clang-format off */
#define KINDS(X) \
    X(context, context, destroy) X(source, source, close) X(matrix, a, destroy) \
    X(matrix, square, destroy) X(vector, x, destroy) X(vector, y, destroy) \
    X(dense, view, destroy) X(triangular, lower, destroy) X(graph, graph, destroy) \
    X(solver, of_graph, destroy) X(solver, of_matrix, destroy) X(matrix, queued, destroy)
/* clang-format on */

#define MEMBER(kind, name, end) weft_##kind *name;
typedef struct {
    KINDS(MEMBER)
} family;

#define NUMBER(kind, name, end) NUMBER_OF_##name,
enum { KINDS(NUMBER) MEMBERS };

static void destroy_member(family *f, int which)
{
#define DESTROY(kind, name, end)                                                                   \
    case NUMBER_OF_##name:                                                                         \
        weft_##kind##_##end(f->name);                                                              \
        f->name = NULL;                                                                            \
        break;
    switch (which) {
        KINDS(DESTROY)
    default:
        fail();
    }
}

static family make_family(void)
{
    family f = {0};
    weft_request *request = NULL;
    const weft_arrays arrays = make_arrays(easy_matrix(real), (array_form){0});
    expect_ok(weft_context_create("workers=2 rtol=1e-2", &f.context));
    expect_ok(weft_source_open(f.context, "gallery:poisson:3", &f.source));
    expect_ok(weft_source_get_matrix(f.source, WEFT_DOUBLE, &f.a));
    expect_ok(weft_matrix_product(1, f.a, f.a, 0, NULL, &f.square));
    expect_ok(weft_vector_create(f.context, WEFT_DOUBLE, 27, &f.x));
    expect_ok(weft_vector_create(f.context, WEFT_DOUBLE, 27, &f.y));
    expect_ok(weft_dense_of_vector(f.x, &f.view));
    expect_ok(weft_triangular_create(f.a, WEFT_LOWER, false, &f.lower));
    expect_ok(weft_vector_fill(f.x, 1));
    expect_ok(weft_graph_begin(f.context, &f.graph));
    expect_ok(weft_matrix_multiply(f.square, 1, f.x, 0, f.y));
    expect_ok(weft_graph_end(f.graph));
    const weft_operator square = {.graph = f.graph, .input = f.x, .output = f.y};
    expect_ok(weft_solver_create_operator(&square, f.square, "pc=jacobi", &f.of_graph));
    expect_ok(weft_solver_create(f.a, "pc=ic", &f.of_matrix));
    expect_ok(weft_matrix_create_csr_async(f.context, &arrays, &f.queued, &request));
    expect_ok(weft_request_wait(&request));
    return f;
}

static void expect_survivors_to_work(const family *f)
{
    weft_result result = {.converged = true};
    if (f->of_matrix && f->x && f->y)
        expect_ok(weft_solver_solve(f->of_matrix, f->x, f->y, &result));
    expect_true(result.converged);
    if (f->of_graph)
        expect_ok(weft_solver_refresh(f->of_graph));
    if (f->square)
        expect_ok(weft_matrix_recompute(f->square));
    if (f->graph)
        expect_ok(weft_graph_replay(f->graph)); /* may still run as the next one goes */
}

/* Each goes first once, and the others follow at random. */
static void objects_of_all_kinds_are_destroyed_in_any_order(void **state)
{
    (void)state;
    for (int first = 0; first < MEMBERS; first++) {
        int left[MEMBERS];
        for (int i = 0; i < MEMBERS; i++)
            left[i] = i;
        case_begin("object %d first", first);
        family f = make_family();
        for (int count = MEMBERS; count > 0; count--) {
            const int64_t next = count == MEMBERS ? first : random_below(count);
            destroy_member(&f, left[next]);
            left[next] = left[count - 1];
            expect_survivors_to_work(&f);
        }
        case_end();
    }
}

int main(void)
{
    /* The GPU comes first, while nothing has started StarPU or used a device. */
    const struct CMUnitTest tests[] = {
        TEST(a_first_start_spares_device_memory_and_unused_devices),
        TEST(signals_locale_binding_and_environment_stay),
        TEST(a_chosen_device_stays_current),
        TEST(the_application_can_wait_for_a_signal),
        TEST(floating_point_traps_stay_set_and_do_not_fire),
        TEST(floating_point_flags_stay_as_they_were),
        TEST(threads_have_their_own_contexts_and_solvers),
        TEST(objects_of_all_kinds_are_destroyed_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
