#include "systems.h"

#include "harness.h"

#include <string.h>

static void release_system(void *argument)
{
    async_system *system = argument;
    (void)weft_request_wait(&system->creating);
    (void)weft_request_wait(&system->setting_up);
    (void)weft_request_wait(&system->solving);
    weft_solver_destroy(system->solver);
    weft_matrix_destroy(system->matrix);
}

async_system *empty_system(void)
{
    async_system *system = scratch(1, sizeof *system);
    defer(release_system, system);
    return system;
}

async_system *queue_system(weft_context *context, weft_arrays arrays, bool is_coo,
                           const char *options)
{
    async_system *system = empty_system();
    expect_ok((is_coo ? weft_matrix_create_coo_async : weft_matrix_create_csr_async)(
        context, &arrays, &system->matrix, &system->creating));
    expect_ok(weft_solver_create_async(context, &system->matrix, options, &system->solver,
                                       &system->setting_up));
    return system;
}

void queue_solve(weft_context *context, async_system *system, weft_vector *b, weft_vector *x)
{
    expect_ok(
        weft_solver_solve_async(context, &system->solver, b, x, &system->result, &system->solving));
}

void complete_system(async_system *system)
{
    expect_ok(weft_request_wait(&system->solving));
    expect_ok(weft_request_wait(&system->setting_up));
    expect_ok(weft_request_wait(&system->creating));
}

void expect_same_result(weft_result got, weft_result wanted)
{
    expect_true(got.converged == wanted.converged && got.reason == wanted.reason);
    expect_true(got.iterations == wanted.iterations && got.residual == wanted.residual);
    expect_true(strcmp(got.ksp, wanted.ksp) == 0 && strcmp(got.pc, wanted.pc) == 0);
}
