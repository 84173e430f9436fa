#include "operations.h"

#include <weft/weft_loop.h>
#include <weft/weft_structure.h>

#include <stddef.h>

/* Declares an operation's `run`, which need not use all that it is given. */
#define RUN(name)                                                                                  \
    static weft_status name(const operands *all, __attribute__((unused)) const char *options,      \
                            __attribute__((unused)) void *state)

/* Takes the address, as the call that makes the matrix is evaluated in no set order with this. */
static weft_status discard(weft_status status, weft_matrix **made)
{
    weft_matrix_destroy(*made);
    return status;
}

#define MAKE(name, call, ...)                                                                      \
    RUN(name)                                                                                      \
    {                                                                                              \
        weft_matrix *made = NULL;                                                                  \
        return discard(call(__VA_ARGS__, &made), &made);                                           \
    }

MAKE(from_csr, weft_matrix_create_csr, all->context, &all->csr)
MAKE(from_coo, weft_matrix_create_coo, all->context, &all->coo)
MAKE(transpose, weft_matrix_transpose, all->a, WEFT_TRANSPOSE)
MAKE(sum, weft_matrix_sum, 1, all->a, 2, all->a)
MAKE(lower_part, weft_matrix_part, all->a, WEFT_LOWER)
MAKE(scale, weft_matrix_scale, all->b, all->a, all->b)
MAKE(prune, weft_matrix_prune, all->a, WEFT_RELATIVE_TO_DIAGONAL, 0.1)
MAKE(keep_largest, weft_matrix_keep_largest, all->a, 4)
MAKE(permute, weft_matrix_permute, all->a,
     (&(weft_permutation){.row = all->reversal, .column = all->reversal}))

RUN(multiply)
{
    return weft_matrix_multiply(all->a, 1, all->b, 0, all->x);
}

RUN(multiply_transposed)
{
    return weft_matrix_multiply_dense(weft_real(1), WEFT_TRANSPOSE, all->a, all->one[0],
                                      weft_real(0), all->one[1]);
}

RUN(multiply_several)
{
    return weft_matrix_multiply_dense(weft_real(1), WEFT_AS_IS, all->a, all->several[0],
                                      weft_real(0), all->several[1]);
}

RUN(set_values)
{
    return weft_matrix_set_values(all->a, all->csr.value, WEFT_HOST);
}

RUN(get_info)
{
    weft_matrix_info info;
    return weft_matrix_get_info(all->a, &info);
}

RUN(get_diagonal)
{
    return weft_matrix_get_diagonal(all->a, all->x);
}

RUN(get_vector)
{
    return weft_vector_get(all->b, all->host_x, WEFT_HOST);
}

RUN(export_values)
{
    const weft_export to = {
        .format = WEFT_CSC, .room = all->coo.entries, .value = (void *)all->coo.value};
    return weft_matrix_export(all->a, &to, NULL);
}

static weft_status make_triangular(const operands *all, const char *options, void **state)
{
    (void)options;
    return weft_triangular_create(all->a, WEFT_LOWER, true, (weft_triangular **)state);
}

static void drop_triangular(void *state)
{
    weft_triangular_destroy(state);
}

RUN(solve_triangular)
{
    return weft_triangular_solve(weft_real(1), WEFT_AS_IS, state, all->one[0], all->one[1]);
}

static weft_status make_solver(const operands *all, const char *options, void **state)
{
    return weft_solver_create(all->a, options, (weft_solver **)state);
}

static void drop_solver(void *state)
{
    weft_solver_destroy(state);
}

RUN(set_up)
{
    void *solver = NULL;
    const weft_status status = make_solver(all, options, &solver);
    drop_solver(solver);
    return status;
}

RUN(refresh)
{
    (void)all;
    return weft_solver_refresh(state);
}

RUN(iterate)
{
    weft_result result;
    return weft_solver_solve(state, all->b, all->x, &result);
}

#define TEN_ITERATIONS "ksp=gmres rtol=0 max-it=10 guess=zero precision=double "
#define SOLVER_ROWS(pc)                                                                            \
    {pc ": set-up", TEN_ITERATIONS "pc=" pc, NULL, set_up, NULL},                                  \
        {pc ": refresh", TEN_ITERATIONS "pc=" pc, make_solver, refresh, drop_solver},              \
    {                                                                                              \
        pc ": 10 GMRES steps", TEN_ITERATIONS "pc=" pc, make_solver, iterate, drop_solver          \
    }

const operation operations[] = {
    {"A x", .run = multiply},
    {"A^T x", .run = multiply_transposed},
    {"A X, 16 vectors", .run = multiply_several},
    {"triangular solve", NULL, make_triangular, solve_triangular, drop_triangular},
    {"create from CSR", .run = from_csr},
    {"create from COO", .run = from_coo},
    {"set values", .run = set_values},
    {"get info", .run = get_info},
    {"get diagonal", .run = get_diagonal},
    {"get vector", .run = get_vector},
    {"transpose", .run = transpose},
    {"sum", .run = sum},
    {"lower part", .run = lower_part},
    {"scale", .run = scale},
    {"prune", .run = prune},
    {"keep largest", .run = keep_largest},
    {"permute", .run = permute},
    {"export as CSC", .run = export_values},
    SOLVER_ROWS("jacobi"),
    SOLVER_ROWS("ilu"),
    SOLVER_ROWS("ainv"),
    SOLVER_ROWS("amg"),
    {0}};
