#include "faults.h"

#include "budget.h"
#include "harness.h"
#include "objects.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SECONDS_OF_PATIENCE = 100 };

static struct {
    const team *group;
    allocation_kind kind;
    atomic_bool is_in_call;
    _Atomic int64_t made;
    int64_t doomed;
    int stopped_calls;
    double results;
} run;

static bool is_doomed(allocation_kind kind)
{
    if (!run.is_in_call || kind != run.kind || run.made++ != run.doomed)
        return false;
    errno = ENOMEM;
    return true;
}

/* ---- The linker leads the library's allocations through these. It leaves out malloc and realloc,
 * which only Scotch calls. ---- */

/* A cap stops only the allocations that reach a new peak. To reach any other, it drops to what is
 * held. */
bool __real_wf_budget_claim(weft_context *context, int64_t bytes);
bool __wrap_wf_budget_claim(weft_context *context, int64_t bytes)
{
    if (!is_doomed(OF_LANES))
        return __real_wf_budget_claim(context, bytes);
    weft_context *root = context->root;
    const int64_t cap = root->options.memory;
    root->options.memory = root->bytes ? root->bytes : 1;
    const bool is_granted = __real_wf_budget_claim(context, bytes);
    root->options.memory = cap;
    return is_granted;
}

#define WRAP(type, name, parameters, arguments, refusal)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return is_doomed(OF_HOST) ? (refusal) : __real_##name arguments;                           \
    }

WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size), NULL)
WRAP(int, posix_memalign, (void **to, size_t unit, size_t size), (to, unit, size), ENOMEM)
WRAP(char *, strdup, (const char *words), (words), NULL)

int __wrap_asprintf(char **to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = is_doomed(OF_HOST) ? -1 : vasprintf(to, format, arguments);
    va_end(arguments);
    return length;
}

/* ---- Calls ---- */

static int64_t over_ranks(int64_t value, MPI_Op operation)
{
    if (run.group->ranks > 1)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, run.group->communicator);
    return value;
}

void begin_call(const char *name)
{
    case_begin("%s", name);
    run.is_in_call = true;
}

bool was_stopped(weft_status status, bool is_collective)
{
    run.is_in_call = false;
    const bool is_stopped = status != WEFT_OK;
    if (is_collective && run.group->ranks > 1)
        expect_agreed(run.group, is_stopped ? text("%d: %s", status, weft_error_message()) : "");
    if (is_stopped) {
        expect_status(status, WEFT_OUT_OF_MEMORY);
        if (!strstr(weft_error_message(), "callback failed")) /* which passes on the status alone */
            expect_mention(weft_error_message(),
                           run.kind == OF_LANES ? "the option memory allows" : "memory");
        expect(run.stopped_calls++ == 0, "one fault stopped two calls: %s", weft_error_message());
    }
    case_end();
    return is_stopped;
}

void note_result(double result)
{
    run.results += result;
}

/* ---- Runs ---- */

static void report_hang(int signal)
{
    (void)signal;
    fail_case(__FILE__, __LINE__, "this hangs");
}

static int64_t bytes_held(const team *group)
{
    return group->context ? context_info(group->context).bytes : 0;
}

static void run_once(const application *app, int64_t doomed)
{
    const int64_t before = bytes_held(run.group);
    run.doomed = doomed;
    run.made = run.stopped_calls = 0;
    run.results = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = report_hang}, NULL);
    alarm(SECONDS_OF_PATIENCE);
    case_begin("%s", "");
    app->run(run.group, app);
    case_end();
    alarm(0);
    expect_true(bytes_held(run.group) == before);
}

void fail_in_turn(const team *group, const application *app, allocation_kind kind, int64_t most)
{
    const char *asked = getenv("WEFT_TEST_FAULTS");
    const char *place = kind == OF_LANES ? "lanes" : "host";
    run.group = group;
    run.kind = kind;
    run_once(app, -1);
    expect_true(run.stopped_calls == 0);
    const double results = run.results;
    const int64_t own = run.made, all = over_ranks(own, MPI_MAX);
    expect_true(all > 0);
    most = asked ? strtoll(asked, NULL, 10) : most;
    const int64_t faults = most < all ? most : all;
    for (int64_t fault = 0; fault < faults; fault++) {
        const int64_t doomed = (2 * fault + 1) * own / (2 * faults);
        const bool fails_here = group->rank == fault % group->ranks;
        case_begin("%s: allocation %lld of %lld of the %s, on rank %d", app->variant,
                   (long long)doomed, (long long)own, place, (int)(fault % group->ranks));
        run_once(app, fails_here ? doomed : -1);
        expect_true(!fails_here || app->has_other_ways || run.stopped_calls == (run.made > doomed));
        expect_true(run.results == results);
        case_end();
    }
    if (asked && group->rank == 0)
        print_message("%6lld of %6lld allocations of the %-5s  %s\n", (long long)faults,
                      (long long)all, place, app->variant);
}
