#include "shares.h"

#include "harness.h"
#include "models.h"

#include <inttypes.h>
#include <math.h>

const char *const split_names[SPLIT_COUNT] = {"even",         "uneven",     "first empty",
                                              "middle empty", "last empty", "all on the last"};

static int weight(int rank, int ranks, split kind)
{
    switch (kind) {
    case UNEVEN:
        return 1 + 3 * rank * rank;
    case FIRST_EMPTY:
        return rank != 0;
    case MIDDLE_EMPTY:
        return rank != ranks / 2;
    case LAST_EMPTY:
        return rank != ranks - 1;
    case ALL_ON_LAST:
        return rank == ranks - 1;
    default:
        return 1;
    }
}

share share_of_rank(int rank, int ranks, split kind, int64_t total)
{
    int before = 0, all = 0;
    for (int other = 0; other < ranks; other++) {
        if (other == rank)
            before = all;
        all += weight(other, ranks, kind);
    }
    if (all == 0)
        return (share){0, total};
    const int64_t first = total * before / all;
    return (share){first, total * (before + weight(rank, ranks, kind)) / all - first};
}

share own_share(const team *group, split kind, int64_t total)
{
    return share_of_rank(group->rank, group->ranks, kind, total);
}

weft_arrays share_arrays(const team *group, const reference *a, split kind, array_form form)
{
    const share own = own_share(group, kind, a->rows);
    if (!form.is_coo)
        return make_arrays(reference_rows(a, own.first, own.count), form);

    reference *hand = reference_create(a->type, a->rows, a->cols);
    for (int64_t k = group->rank; k < a->count; k += group->ranks)
        reference_add(hand, a->entries[k].row, a->entries[k].column, a->entries[k].value);
    weft_arrays arrays = make_arrays(hand, form);
    arrays.rows = own.count;
    return arrays;
}

weft_matrix *share_matrix_from(const team *group, const reference *a, split kind, array_form form)
{
    const weft_arrays arrays = share_arrays(group, a, kind, form);
    weft_matrix *matrix = NULL;
    if (form.is_coo)
        expect_ok(weft_matrix_create_coo(group->context, &arrays, &matrix));
    else
        expect_ok(weft_matrix_create_csr(group->context, &arrays, &matrix));
    return adopt_matrix(matrix);
}

weft_matrix *share_matrix(const team *group, const reference *a, split kind)
{
    return share_matrix_from(group, a, kind, (array_form){0});
}

weft_vector *share_vector(const team *group, const scalar_type *type, share own,
                          const number *values)
{
    return make_vector(group->context, type, own.count, values ? values + own.first : NULL);
}

/* Places this rank's `count` values after those of the ranks before it. */
static share share_from_count(const team *group, int64_t count, int64_t total)
{
    int64_t end = 0;
    MPI_Scan(&count, &end, 1, MPI_INT64_T, MPI_SUM, group->communicator);
    expect_true(end <= total && (group->rank < group->ranks - 1 || end == total));
    return (share){end - count, count};
}

/* `own_rows` are this rank's of the matrix. */
static void expect_products(const team *group, weft_matrix *matrix, const reference *own_rows,
                            share rows, share cols, int64_t all_rows)
{
    const scalar_type *type = own_rows->type;
    const number scalars[][2] = {{round_to(type, -1.5 + 0.25 * I), round_to(type, 0.75 - 2 * I)},
                                 {1, 0}};
    weft_vector *x = share_vector(group, type, cols, NULL);
    weft_vector *y = share_vector(group, type, rows, NULL);
    /* x changes between the products, so that a stale halo shows. */
    for (int i = 0; i < COUNT(scalars); i++) {
        const number alpha = scalars[i][0], beta = scalars[i][1];
        const number *whole_x = random_numbers(type, own_rows->cols);
        const number *own_y = beta == 0 ? constant_numbers(rows.count, NAN)
                                        : random_numbers(type, all_rows) + rows.first;
        expect_ok(weft_vector_set(x, pack(type, cols.count, whole_x + cols.first), WEFT_HOST));
        expect_ok(weft_vector_set(y, pack(type, rows.count, own_y), WEFT_HOST));
        expect_ok(weft_matrix_multiply_complex(matrix, (weft_complex){creall(alpha), cimagl(alpha)},
                                               x, (weft_complex){creall(beta), cimagl(beta)}, y));
        expect_product(own_rows, alpha, whole_x, beta, own_y, read_vector(y, type, rows.count));
    }
}

share expect_shared_matrix(const team *group, weft_matrix *matrix, const reference *a)
{
    int64_t local_rows = 0, local_cols = 0;
    expect_ok(weft_matrix_get_local_size(matrix, &local_rows, &local_cols));
    const share rows = share_from_count(group, local_rows, a->rows);
    const share cols = share_from_count(group, local_cols, a->cols);
    expect_true(a->rows != a->cols || local_cols == local_rows);

    const weft_matrix_info info = matrix_info(matrix);
    expect_true(info.first_row == rows.first && info.local_cols == local_cols);
    expect_agreed(group, text("norm %a, symmetric %d, Hermitian %d", info.frobenius, info.symmetric,
                              info.hermitian));
    expect_figures(matrix, a);

    const reference *own_rows = reference_rows(a, rows.first, rows.count);
    expect_entries(matrix, own_rows);
    expect_products(group, matrix, own_rows, rows, cols, a->rows);
    return rows;
}

/* Each rank adds its values to the zeros of the others, which is exact. */
static const number *gather(const team *group, weft_vector *vector, const scalar_type *type,
                            share own, int64_t total)
{
    number *whole = constant_numbers(total, 0);
    const number *part = read_vector(vector, type, own.count);
    for (int64_t i = 0; i < own.count; i++)
        whole[own.first + i] = part[i];
    MPI_Allreduce(MPI_IN_PLACE, whole, 2 * (int)total, MPI_LONG_DOUBLE, MPI_SUM,
                  group->communicator);
    return whole;
}

solve_outcome expect_solved_together(const team *group, split kind, solve_request request)
{
    const reference *a = request.a;
    const number *b = request.b ? request.b : random_numbers(a->type, a->rows);
    const double rtol = request.rtol > 0 ? request.rtol : a->type->rtol;
    const share own = own_share(group, kind, a->rows);
    weft_vector *rhs = share_vector(group, a->type, own, b);
    weft_vector *x = share_vector(group, a->type, own, request.guess);
    weft_result result;

    case_begin("%s split, %s", split_names[kind], request.options);
    weft_solver *solver =
        make_solver(share_matrix(group, a, kind), text("rtol=%.17g %s", rtol, request.options));
    expect_ok(weft_solver_solve(solver, rhs, x, &result));
    const char *summary =
        text("%s with %s: %s after %" PRId64 " iterations (%" PRId64 " in float) at residual %.17g",
             result.ksp, result.pc, weft_reason_name(result.reason), result.iterations,
             result.float_iterations, result.residual);
    expect_agreed(group, summary);
    expect(result.converged, "%s", summary);
    case_end();

    const solve_outcome outcome = {result, gather(group, x, a->type, own, a->rows)};
    case_begin("%s split, %s", split_names[kind], request.options);
    expect_true_verdict(a, b, rtol, outcome);
    case_end();
    return outcome;
}

void for_each_type_together(const team *group, void (*check)(const team *, const scalar_type *))
{
    for (int i = 0; i < TYPE_COUNT; i++) {
        case_begin("%s", scalar_types[i].name);
        check(group, &scalar_types[i]);
        case_end();
    }
}

void expect_usable(const team *group)
{
    const reference *a = tridiagonal_matrix(&scalar_types[WEFT_DOUBLE], 31, -1, 100, -1);
    expect_solved_together(group, UNEVEN, (solve_request){a, .options = ""});
}
