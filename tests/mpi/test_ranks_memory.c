/* Running out of memory, at any point and on any rank, is an error that the context survives. */
#include "budget.h"
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "shares.h"

#include <stdlib.h>
#include <string.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static int64_t claims, doomed_claim = -1;

/* A cap stops only the allocations that reach a new peak. To reach all others, the linker leads
 * the library's claims through here, where the cap drops to what is held for one of them. */
bool __real_wf_budget_claim(weft_context *context, int64_t bytes);
bool __wrap_wf_budget_claim(weft_context *context, int64_t bytes)
{
    const int64_t cap = context->options.memory;
    if (claims++ == doomed_claim)
        context->options.memory = context->bytes;
    const bool is_granted = __real_wf_budget_claim(context, bytes);
    context->options.memory = cap;
    return is_granted;
}

/* ---- An application's calls ---- */

typedef enum { MATRIX, RHS, SOLUTION, SOLVER, SOLVE, VALUES, REFRESH, APPLY, RESOLVE, CALLS } call;

typedef struct {
    const team *group;
    const char *options;
    bool is_coo;
    weft_arrays first, second;
    const void *load; /* for a solution of ones, with the second values */
    weft_matrix *a;
    weft_vector *b, *x;
    weft_solver *solver;
    weft_result result;
} application;

/* The second values break the constant diagonals of the first. */
static application make_application(const team *group, const char *options, bool has_corners)
{
    const array_form form = {.is_coo = has_corners};
    stencil shape = {4, 3, 3, HERMITIAN, false, has_corners};
    const reference *constant = stencil_matrix(real, shape);
    shape.varies = true;
    const reference *varying = stencil_matrix(real, shape);
    const share own = own_share(group, EVEN, varying->rows);
    const number *load = reference_multiply(varying, constant_numbers(varying->rows, 1));
    return (application){.group = group,
                         .options = text("rtol=1e-3 %s", options),
                         .is_coo = form.is_coo,
                         .first = share_arrays(group, constant, EVEN, form),
                         .second = share_arrays(group, varying, EVEN, form),
                         .load = pack(real, own.count, load + own.first)};
}

static weft_status make_call(application *app, call which)
{
    weft_context *context = app->group->context;
    switch (which) {
    case MATRIX:
        return (app->is_coo ? weft_matrix_create_coo : weft_matrix_create_csr)(context, &app->first,
                                                                               &app->a);
    case RHS:
        return weft_vector_create(context, WEFT_DOUBLE, app->first.rows, &app->b);
    case SOLUTION:
        return weft_vector_create(context, WEFT_DOUBLE, app->first.rows, &app->x);
    case SOLVER:
        return weft_solver_create(app->a, app->options, &app->solver);
    case VALUES:
        return weft_matrix_set_values(app->a, app->second.value, WEFT_HOST);
    case REFRESH:
        return weft_solver_refresh(app->solver);
    case APPLY:
        return weft_solver_precondition(app->solver, app->b, app->x);
    default:
        expect_ok(weft_vector_set(app->b, app->load, WEFT_HOST));
        expect_ok(weft_vector_fill(app->x, 0));
        return weft_solver_solve(app->solver, app->b, app->x, &app->result);
    }
}

static void end_application(application *app)
{
    weft_solver_destroy(app->solver);
    weft_vector_destroy(app->x);
    weft_vector_destroy(app->b);
    weft_matrix_destroy(app->a);
}

/* Returns the bytes that the message says are needed. */
static int64_t expect_out_of_memory(const team *group, weft_status status)
{
    static const char start[] = "at least ";
    expect_failure(group, status, WEFT_OUT_OF_MEMORY);
    expect_mention(weft_error_message(), "the option memory allows");
    expect_true(strncmp(weft_error_message(), start, strlen(start)) == 0);
    return strtoll(weft_error_message() + strlen(start), NULL, 10);
}

/* ---- Each allocation in turn ---- */

/* The call that fails is made again. Returns how many did. */
static int run_with_retries(application *app)
{
    int failures = 0;
    for (call which = MATRIX; which < CALLS; which++) {
        case_begin("call %d", which);
        const int64_t bytes = context_info(app->group->context).bytes;
        const weft_status status = make_call(app, which);
        if (status != WEFT_OK) {
            failures++;
            expect_out_of_memory(app->group, status);
            expect_true(which > SOLUTION || context_info(app->group->context).bytes == bytes);
            expect_true((which != SOLVE && which != RESOLVE) || !app->result.converged);
            expect_ok(make_call(app, which));
        }
        case_end();
    }
    expect_true(app->result.converged);
    const number *x = read_vector(app->x, real, app->first.rows);
    for (int64_t i = 0; i < app->first.rows; i++)
        expect_true(cabsl(x[i] - 1) < 0.01);
    end_application(app);
    return failures;
}

/* The lanes and the ranks take turns to be the one that fails. */
static void fail_each_allocation(const team *group, const char *options, bool has_corners)
{
    case_begin("%s", options);
    const application fresh = make_application(group, options, has_corners);
    const weft_context_info before = context_info(group->context);
    application undisturbed = fresh;
    claims = 0;
    expect_true(run_with_retries(&undisturbed) == 0);
    int64_t arrays = claims / before.lanes;
    MPI_Allreduce(MPI_IN_PLACE, &arrays, 1, MPI_INT64_T, MPI_MIN, group->communicator);
    expect_true(arrays > CALLS);
    for (int64_t array = 0; array < arrays; array++) {
        case_begin("array %lld of %lld", (long long)array, (long long)arrays);
        application app = fresh;
        claims = 0;
        if (group->rank == array % group->ranks)
            doomed_claim = array * before.lanes + array / group->ranks % before.lanes;
        expect_true(run_with_retries(&app) == 1);
        doomed_claim = -1;
        expect_true(context_info(group->context).bytes == before.bytes);
        case_end();
    }
    case_end();
}

static void each_allocation_fails_in_turn(void **state)
{
    fail_each_allocation(*state, "pc=jacobi precision=mixed guess=projection", false);
    fail_each_allocation(*state, "pc=ic", false);
    fail_each_allocation(*state, "pc=ic", true);
    fail_each_allocation(*state, "pc=ainv", true);
}

/* ---- Real caps ---- */

/* Returns the bytes that were needed, or 0 if the cap of the last rank was enough. */
static int64_t try_cap(const team *world, int64_t cap)
{
    team group = *world;
    const bool is_capped = world->rank == world->ranks - 1;
    const char *limit = is_capped ? text("memory=%lld", (long long)cap) : "";
    application app = make_application(&group, "pc=ic", false);
    weft_status status = weft_context_create_mpi(
        world->communicator, text("%s %s", configuration_options(), limit), &group.context);
    for (call which = MATRIX; which < CALLS && status == WEFT_OK; which++)
        status = make_call(&app, which);
    const int64_t needed = status == WEFT_OK ? 0 : expect_out_of_memory(world, status);
    if (needed)
        expect_mention(weft_error_message(), text("allows %lld", (long long)cap));
    if (group.context) {
        const weft_context_info info = context_info(group.context);
        expect_true(!is_capped || (needed ? info.peak_bytes <= cap : info.peak_bytes == cap));
        expect_true(wf_budget_left(group.context) == (is_capped ? cap - info.bytes : INT64_MAX));
    }
    end_application(&app);
    weft_context_destroy(group.context);
    return needed;
}

static void the_cap_rises_to_what_is_needed(void **state)
{
    for (int64_t cap = 1, needed = 0; cap > 0; cap = needed) {
        case_begin("a cap of %lld", (long long)cap);
        needed = try_cap(*state, cap);
        expect_true(needed > cap || (needed == 0 && cap > 1));
        case_end();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(each_allocation_fails_in_turn),
        TEST(the_cap_rises_to_what_is_needed),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
