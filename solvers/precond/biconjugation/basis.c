#include "basis.h"

#include "host_sort.h"

#include <float.h>

enum {
    FIRST_ROOM = 8,
    MEMORY = 16 /* about how many vectors `usual_cut` follows */
};

/* The multiples ignore changes and entries of tests below this part of the tolerance. */
static const double negligible = 0.25;

typedef struct {
    int64_t test;
    double complex value;
} test_entry;

typedef struct wf_test_column {
    int64_t count, room;
    test_entry *entry; /* in the order of the tests */
} test_column;

wf_basis wf_basis_create(int64_t order, double drop, wf_failure *failure)
{
    return (wf_basis){.failure = failure,
                      .drop = drop,
                      .vectors = wf_rows_create(order, order, true, failure),
                      .largest = wf_allocate(failure, order, sizeof(double)),
                      .unseen = wf_allocate(failure, order, sizeof(double complex)),
                      .order = order,
                      .tests = wf_allocate(failure, order, sizeof(test_column)),
                      .vector = wf_accumulator_create(order, failure),
                      .multiples = wf_accumulator_create(order, failure),
                      .due = wf_queue_create(order, failure),
                      .ranking = wf_queue_create(order, failure)};
}

void wf_basis_destroy(wf_basis *basis)
{
    wf_rows_destroy(&basis->vectors);
    free(basis->largest);
    for (int64_t k = 0; basis->tests && k < basis->order; k++)
        free(basis->tests[k].entry);
    free(basis->tests);
    free(basis->unseen);
    wf_accumulator_destroy(&basis->vector);
    wf_accumulator_destroy(&basis->multiples);
    wf_queue_destroy(&basis->due);
    wf_queue_destroy(&basis->ranking);
}

static bool matters(const wf_basis *basis, int64_t j, double tolerance)
{
    return wf_rough_abs(basis->multiples.value[j]) * basis->largest[j] > tolerance;
}

/* Adds to entry k of the vector, and follows that in the multiples that are yet to be taken. */
static void change(wf_basis *basis, int64_t k, double complex term, int64_t taken, double tolerance)
{
    wf_accumulate(&basis->vector, k, term);
    const double complex unseen = basis->unseen[k] += term;
    if (wf_rough_abs(unseen) <= negligible * tolerance)
        return;
    basis->unseen[k] = 0;
    const test_entry *entry = basis->tests[k].entry;
    for (int64_t at = basis->tests[k].count - 1; at >= 0 && entry[at].test > taken; at--) {
        const int64_t j = entry[at].test;
        wf_accumulate(&basis->multiples, j, entry[at].value * unseen);
        if (!basis->due.place[j] && matters(basis, j, tolerance))
            wf_queue_put(&basis->due, j, (double)j);
    }
}

static void subtract(wf_basis *basis, int64_t j, double tolerance)
{
    const wf_rows *v = &basis->vectors;
    const double complex multiple = -basis->multiples.value[j];
    for (int64_t at = v->start[j]; at < v->start[j + 1]; at++) {
        const double complex term = multiple * v->value[at];
        if (basis->vector.is_listed[v->column[at]] || wf_rough_abs(term) > tolerance)
            change(basis, v->column[at], term, j, tolerance);
    }
}

/* The least tolerance that leaves `most` entries, besides the 1, which is listed first. */
static double tolerance_for(wf_basis *basis, int64_t most)
{
    const wf_accumulator *v = &basis->vector;
    if (v->count - 1 <= most)
        return basis->drop;
    for (int64_t k = 1; k < v->count; k++)
        wf_queue_put(&basis->ranking, v->index[k], -wf_rough_abs(v->value[v->index[k]]));
    for (int64_t kept = 0; kept < most; kept++)
        wf_queue_take(&basis->ranking);
    const double first_left_out = wf_rough_abs(v->value[wf_queue_take(&basis->ranking)]);
    wf_queue_clear(&basis->ranking);
    return fmax(basis->drop, first_left_out);
}

static void store_vector(wf_basis *basis, int64_t i, double tolerance)
{
    wf_accumulator *v = &basis->vector;
    wf_rows *stored = &basis->vectors;
    int64_t next = stored->start[i];
    if (!wf_rows_reserve(stored, next + v->count, basis->failure))
        return;
    wf_sort_indices(v->index, v->count);
    for (int64_t k = 0; k < v->count; k++) {
        const double complex value = v->value[v->index[k]];
        basis->unseen[v->index[k]] = 0;
        if (wf_rough_abs(value) > tolerance || v->index[k] == i) {
            basis->largest[i] = fmax(basis->largest[i], wf_rough_abs(value));
            stored->column[next] = (int32_t)v->index[k];
            stored->value[next++] = value;
        }
    }
    stored->start[i + 1] = next;
}

/* Where the limit on entries binds, there is no use in working far below the size that it cuts. */
static double working_tolerance(const wf_basis *basis)
{
    return fmax(basis->drop, basis->usual_cut / 2);
}

/* A vector that grows far past its limit raises the tolerance, which bounds the work on it. */
void wf_basis_add_vector(wf_basis *basis, int64_t i, int64_t most)
{
    double tolerance = working_tolerance(basis);
    int64_t crowded = 2 * most + 2;
    change(basis, i, 1, -1, tolerance);
    while (basis->due.count > 0) {
        const int64_t j = wf_queue_take(&basis->due);
        if (matters(basis, j, tolerance))
            subtract(basis, j, tolerance);
        if (basis->vector.count > crowded) {
            tolerance = fmax(tolerance, tolerance_for(basis, most));
            crowded = basis->vector.count + most;
        }
    }
    const double cut = tolerance_for(basis, most);
    basis->usual_cut += (fmin(cut, 1) - basis->usual_cut) / MEMORY;
    store_vector(basis, i, cut);
    wf_accumulator_clear(&basis->vector);
    wf_accumulator_clear(&basis->multiples);
}

static void append(test_column *column, test_entry entry, wf_failure *failure)
{
    if (column->count == column->room) {
        column->room += column->room / 2 + FIRST_ROOM;
        column->entry = wf_grow(column->entry, column->room, sizeof entry, failure);
    }
    if (!failure->status)
        column->entry[column->count++] = entry;
}

void wf_basis_add_test(wf_basis *basis, int64_t i, const wf_accumulator *image,
                       double complex pivot)
{
    const double complex inverse = 1 / pivot;
    const double tolerance = fmax(negligible * working_tolerance(basis), DBL_EPSILON);
    for (int64_t k = 0; k < image->count; k++) {
        const double complex value = image->value[image->index[k]] * inverse;
        if (wf_rough_abs(value) > tolerance)
            append(&basis->tests[image->index[k]], (test_entry){i, value}, basis->failure);
    }
}
