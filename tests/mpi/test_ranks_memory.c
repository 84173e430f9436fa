/* Running out of memory, at any point and on any rank, is an error that the context survives. */
#include "applications.h"
#include "budget.h"
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "shares.h"

#include <stdlib.h>
#include <string.h>

/* ---- Each allocation in turn ---- */

enum { SAMPLE = 2 }; /* scripts/stress takes all */

static void fail_sample(const team *group, const application *apps, int count)
{
    for (int k = 0; k < count; k++) {
        fail_in_turn(group, &apps[k], OF_LANES, SAMPLE);
        fail_in_turn(group, &apps[k], OF_HOST, SAMPLE);
    }
}

static const application context_creation = {create_context, "rtol=0.5", false};

static void in_a_new_context(void **state)
{
    fail_in_turn(*state, &context_creation, OF_LANES, INT64_MAX);
    fail_in_turn(*state, &context_creation, OF_HOST, INT64_MAX);
}

/* A rank that cannot open the file for writing sends its part to the first. */
static void in_files_and_the_gallery(void **state)
{
    static const application apps[] = {{write_and_read, "a.mtx", true},
                                       {write_and_read, "a.mtx.gz", true},
                                       {write_and_read, "a.petsc", true},
                                       {generate_matrix, "gallery:reservoir:3", false},
                                       {generate_matrix, "gallery:cloud:30", false}};
    fail_sample(*state, apps, COUNT(apps));
}

static void in_the_algebra(void **state)
{
    static const application apps[] = {{multiply_matrices, "products", false},
                                       {rearrange_matrices, "structure", false},
                                       {use_dense_operands, "dense", false}};
    fail_sample(*state, apps, COUNT(apps));
}

static void in_common_solves(void **state)
{
    static const application apps[] = {
        {solve_on_seven_points, "pc=jacobi precision=mixed guess=projection", false},
        {solve_on_seven_points, "pc=ic", false},
        {solve_on_27_points, "pc=ic", false},
        {solve_on_27_points, "pc=ainv", false}};
    for (int k = 0; k < COUNT(apps); k++) {
        fail_in_turn(*state, &apps[k], OF_LANES, INT64_MAX);
        fail_in_turn(*state, &apps[k], OF_HOST, SAMPLE);
    }
}

/* One rank may fail after the others have added the solution to their history. */
static void up_to_the_end_of_a_solve(void **state)
{
    const application app = {solve_with_ready_solver, "pc=none rtol=1e-3 guess=projection", false};
    fail_in_turn(*state, &app, OF_HOST, INT64_MAX);
}

static void in_other_preconditioners(void **state)
{
    static const application apps[] = {
        {solve_on_27_points, "pc=ilu levels=1 coupling=gather ksp=gmres", false},
        {solve_irregular, "pc=ilut matching=on ordering=rcm ksp=bicgstab", false},
        {solve_irregular, "pc=dilu partition=graph ksp=minres", false},
        {solve_on_27_points, "pc=ict block-size=2 ksp=cg-single", false},
        {solve_on_27_points, "pc=afsai ksp=cg-pipelined", false},
        {solve_on_27_points, "pc=isai degree=2 ksp=fgmres", false},
        {solve_on_27_points, "pc=sainv ksp=fcg", false},
        {solve_on_seven_points, "pc=neumann executor=dataflow", false},
        {solve_on_seven_points, "pc=chebyshev reuse=rebuild", false},
        {solve_on_seven_points, "pc=block-jacobi block-size=3", false}};
    fail_sample(*state, apps, COUNT(apps));
}

static void in_multigrid_and_auto(void **state)
{
    static const application apps[] = {{solve_on_large_grid, "pc=amg", false},
                                       {solve_truss, "pc=amg smoother=sgs", false},
                                       {solve_on_27_points, "pc=auto", true},
                                       {solve_with_zero_pivots, "pc=auto matching=off", true}};
    fail_sample(*state, apps, COUNT(apps));
}

static void in_callbacks_and_requests(void **state)
{
    static const application apps[] = {{solve_with_hooks, "pc=jacobi ksp=cg", false},
                                       {solve_in_callers_memory, "pc=jacobi rtol=1e-3", false},
                                       {solve_without_waiting, "pc=jacobi rtol=1e-3", false}};
    fail_sample(*state, apps, COUNT(apps));
}

/* ---- Real caps ---- */

/* Returns the bytes that the message says are needed. */
static int64_t expect_out_of_memory(const team *group, weft_status status)
{
    static const char start[] = "at least ";
    expect_failure(group, status, WEFT_OUT_OF_MEMORY);
    expect_true(strncmp(weft_error_message(), start, strlen(start)) == 0);
    return strtoll(weft_error_message() + strlen(start), NULL, 10);
}

static weft_status solve_from_arrays(weft_context *context, const weft_arrays *arrays, bool is_coo)
{
    weft_matrix *a = NULL;
    weft_vector *b = NULL, *x = NULL;
    weft_solver *solver = NULL;
    weft_status status =
        (is_coo ? weft_matrix_create_coo : weft_matrix_create_csr)(context, arrays, &a);
    status = status ? status : weft_vector_create(context, WEFT_DOUBLE, arrays->rows, &b);
    status = status ? status : weft_vector_create(context, WEFT_DOUBLE, arrays->rows, &x);
    status = status ? status : weft_solver_create(a, "pc=ic", &solver);
    status = status ? status : weft_vector_fill(b, 1);
    status = status ? status : weft_solver_solve(solver, b, x, &(weft_result){0});
    weft_solver_destroy(solver);
    weft_vector_destroy(x);
    weft_vector_destroy(b);
    weft_matrix_destroy(a);
    return status;
}

/* Returns the bytes that were needed, or 0 if the cap of the last rank was enough. */
static int64_t try_cap(const team *world, int64_t cap, bool is_coo)
{
    const bool is_capped = world->rank == world->ranks - 1;
    const char *limit = is_capped ? text("memory=%lld", (long long)cap) : "";
    const reference *a = stencil_matrix(&scalar_types[WEFT_DOUBLE],
                                        (stencil){4, 3, 3, HERMITIAN, true, .corners = is_coo});
    const weft_arrays arrays = share_arrays(world, a, EVEN, (array_form){.is_coo = is_coo});
    weft_context *context = NULL;
    weft_status status = weft_context_create_mpi(
        world->communicator, text("%s %s", configuration_options(), limit), &context);
    status = status ? status : solve_from_arrays(context, &arrays, is_coo);
    const int64_t needed = status == WEFT_OK ? 0 : expect_out_of_memory(world, status);
    if (needed)
        expect_mention(weft_error_message(), text("the option memory allows %lld", (long long)cap));
    if (context) {
        const weft_context_info info = context_info(context);
        expect_true(!is_capped || (needed ? info.peak_bytes <= cap : info.peak_bytes == cap));
        expect_true(wf_budget_left(context) == (is_capped ? cap - info.bytes : INT64_MAX));
    }
    weft_context_destroy(context);
    return needed;
}

static void the_cap_rises_to_what_is_needed(void **state)
{
    for (int is_coo = 0; is_coo < 2; is_coo++)
        for (int64_t cap = 1, needed = 0; cap > 0; cap = needed) {
            case_begin("a cap of %lld", (long long)cap);
            needed = try_cap(*state, cap, is_coo);
            expect_true(needed > cap || (needed == 0 && cap > 1));
            case_end();
        }
}

/* ---- Systems that no machine holds ---- */

/* The entries do not exist, so reading them would crash. Only the last rank has them. */
static void huge_arrays_are_refused_unread(void **state)
{
    const team *group = *state;
    const int64_t entries = group->rank == group->ranks - 1 ? (int64_t)1 << 46 : 0;
    const int64_t start[] = {0, entries};
    const weft_arrays csr = {
        1, 1, entries, start, start, start, WEFT_DOUBLE, WEFT_INT64, .memory = WEFT_HOST};
    weft_matrix *matrix = NULL;
    expect_failure(group, weft_matrix_create_csr(group->context, &csr, &matrix),
                   WEFT_OUT_OF_MEMORY);
    const char *message = weft_error_message();
    expect_mention(message, context_info(group->context).on_gpu ? "are free" : "host's memory");
    expect_true(strtoll(strpbrk(message, "123456789"), NULL, 10) >= (int64_t)12 << 46);
    expect_usable(group);
}

/* Its tables alone would take a minute to make. */
static void a_huge_gallery_is_refused_unmade(void **state)
{
    const team *group = *state;
    weft_context *context = NULL;
    weft_source *source = NULL;
    weft_matrix *matrix = NULL;
    expect_ok(weft_context_create_mpi(group->communicator,
                                      text("%s memory=1G", configuration_options()), &context));
    expect_ok(weft_source_open(context, "gallery:reservoir:1290", &source));
    const double entries = 7 * 1290. * 1290 * 1290 / group->ranks;
    const double needed =
        (double)expect_out_of_memory(group, weft_source_get_matrix(source, WEFT_DOUBLE, &matrix));
    expect_true(needed > 11 * entries && needed < 32 * entries);
    weft_source_close(source);
    weft_context_destroy(context);
}

int main(int argc, char **argv)
{
    /* Only a process's first context starts StarPU. */
    fail_in_turn(&(team){.ranks = 1}, &(application){create_context, "device=cpu", false}, OF_HOST,
                 INT64_MAX);
    const struct CMUnitTest tests[] = {
        TEST(in_a_new_context),
        TEST(in_files_and_the_gallery),
        TEST(in_the_algebra),
        TEST(in_common_solves),
        TEST(up_to_the_end_of_a_solve),
        TEST(in_other_preconditioners),
        TEST(in_multigrid_and_auto),
        TEST(in_callbacks_and_requests),
        TEST(the_cap_rises_to_what_is_needed),
        TEST(huge_arrays_are_refused_unread),
        TEST(a_huge_gallery_is_refused_unmade),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
