/* An implicit time-stepper that assembles on the GPU, in arrays and a stream of its own. No value
 * visits the host before the last step is over. Without a GPU, it does the same in host memory. */
#include "time_stepper.h"

#include <weft/weft_loop.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 20 };

static void check(weft_status status)
{
    if (status != WEFT_OK) {
        (void)fprintf(stderr, "%s\n", weft_error_message());
        exit(EXIT_FAILURE);
    }
}

static void *open_no_stream(void)
{
    return NULL;
}

static void close_no_stream(void *stream)
{
    (void)stream;
}

static void *allocate(int64_t bytes)
{
    void *memory = malloc((size_t)bytes);
    if (!memory) {
        perror("time_stepper");
        exit(EXIT_FAILURE);
    }
    return memory;
}

static void launch(heat_pass pass, heat_system s, void *stream)
{
    (void)stream;
    for (int cell = 0; cell < CELLS; cell++)
        visit_cell(pass, s, cell);
}

static void fetch(void *to, const void *from, int64_t bytes, void *stream)
{
    (void)stream;
    memcpy(to, from, (size_t)bytes);
}

static const processor cpu = {open_no_stream, close_no_stream, allocate, free, launch, fetch};

typedef struct {
    double total, hottest;
} heat;

static heat measure(const processor *here, const double *u, void *stream)
{
    double on_host[CELLS];
    heat found = {0, 0};
    here->fetch(on_host, u, sizeof on_host, stream);
    for (int cell = 0; cell < CELLS; cell++)
        found = (heat){found.total + on_host[cell], fmax(found.hottest, on_host[cell])};
    return found;
}

/* Returns whether every step converged. */
static bool advance(weft_context *context, const processor *here, heat_system s, void *stream)
{
    const weft_memory memory = here == &cpu ? WEFT_HOST : WEFT_DEVICE;
    const weft_arrays csr = {CELLS, CELLS, ENTRIES, s.start, s.column, s.value, .memory = memory};
    weft_matrix *a = NULL;
    weft_solver *solver = NULL;
    weft_result result = {.converged = true};
    for (int step = 1; step <= STEPS && result.converged; step++) {
        here->launch(ASSEMBLE, s, stream); /* Weft's work follows the stream's, with no wait here */
        if (step == 1) {
            check(weft_matrix_create_csr(context, &csr, &a));
            check(weft_solver_create(a, "pc=ic rtol=1e-10", &solver));
        } else {
            check(weft_matrix_set_values(a, s.value, memory));
        }
        /* This refreshes the factors, and starts from the last step's u. */
        check(weft_solver_solve_arrays(solver, 1, s.b, s.u, 0, memory, &result));
        printf("step %2d: %s after %" PRId64 " iterations\n", step, weft_reason_name(result.reason),
               result.iterations);
    }
    weft_solver_destroy(solver);
    weft_matrix_destroy(a);
    return result.converged;
}

int main(void)
{
    weft_context *context;
    weft_context_info info;
    check(weft_context_create(NULL, &context));
    check(weft_context_get_info(context, &info));
#ifdef WF_GPU
    const processor *here = info.on_gpu ? the_gpu() : &cpu;
#else
    const processor *here = &cpu;
#endif

    void *stream = here->open_stream();
    check(weft_context_set_stream(context, stream));
    const heat_system s = {.start = here->allocate((CELLS + 1) * sizeof(int32_t)),
                           .column = here->allocate(ENTRIES * sizeof(int32_t)),
                           .value = here->allocate(ENTRIES * sizeof(double)),
                           .u = here->allocate(CELLS * sizeof(double)),
                           .b = here->allocate(CELLS * sizeof(double))};
    here->launch(START, s, stream);
    const heat first = measure(here, s.u, stream);
    const bool converged = advance(context, here, s, stream);
    const heat last = measure(here, s.u, stream);
    printf("%s: the hottest cell went from %g to %g, and the total from %.8g to %.8g\n",
           info.device_name, first.hottest, last.hottest, first.total, last.total);

    weft_context_destroy(context);
    here->release(s.start);
    here->release(s.column);
    here->release(s.value);
    here->release(s.u);
    here->release(s.b);
    here->close_stream(stream);
    /* The walls let no heat out. */
    const bool is_physical =
        last.hottest < first.hottest && fabs(last.total - first.total) < 1e-6 * first.total;
    return converged && is_physical ? EXIT_SUCCESS : EXIT_FAILURE;
}
