/* Threshold ILU in Crout's form (Li, Saad and Chow, 2003): step k makes column k of L and row k of
 * U, here both called lines. An entry is dropped before it is ever used, so ILU(0) on the pattern
 * that is kept, with the rows in the pivots' order, gives these very factors. */
#include "fill.h"
#include "host_sort.h"

#include <stdlib.h>

enum { NONE = -1 };

/* Relative to its row's norm, and to the largest in its column. */
static const double TINY_PIVOT = 1e-10, WEAK_PIVOT = 0.1;

/* A line that took all the savings would leave none to its neighbours, which need as much. */
static const double SPENT_AT_ONCE = 0.02;

/* A line is cut to this many entries and this multiple of the mean that is allowed. */
enum { LONG_LINE = 100, LONG_MULTIPLE = 10 };

/* An entry of a line, in the list of all those with its index. */
typedef struct {
    int64_t next;
    int32_t line;
} list_link;

/* L by columns, or U by rows. Its entries are not divided by the pivots, and their indices are the
 * matrix's rows or columns, wherever pivoting moves those. */
typedef struct {
    const wf_rows *given; /* the matrix's transpose, or the matrix */
    wf_rows lines;
    int64_t *cursor;  /* in each line; the indices before it have been pivots */
    int64_t *first;   /* of each index's list */
    list_link *links; /* one for each entry */
    double savings;   /* the entries that earlier lines have left of their shares */

    /* The line being made. Indices that have been pivots count as listed, and so never are. */
    double complex *value;
    bool *is_listed;
    int64_t *index, count;
    int64_t given_count; /* the matrix's own entries come first */
    double norm;         /* of the matrix's whole line */
} triangle;

typedef struct {
    wf_fill_rule rule;
    wf_failure *failure;
    int64_t longest_line; /* a denser one is cut, or its updates would take quadratic time */
    double share;         /* of the fill, for each line */
    double complex *inverse_pivot;
    int32_t *row_at, *place_of_row;
    double *size; /* of the entries of the line being made */
} elimination;

/* The plain formula, without the C library's care for infinities. */
static double complex times(double complex a, double complex b)
{
    return CMPLX(creal(a) * creal(b) - cimag(a) * cimag(b),
                 creal(a) * cimag(b) + cimag(a) * creal(b));
}

static void add(triangle *t, int64_t j, double complex value)
{
    if (!t->is_listed[j]) {
        t->is_listed[j] = true;
        t->index[t->count++] = j;
        t->value[j] = 0;
    }
    t->value[j] += value;
}

static void load_line(triangle *t, int64_t line)
{
    t->count = 0;
    t->norm = 0;
    for (int64_t p = t->given->start[line]; p < t->given->start[line + 1]; p++) {
        const double size = wf_rough_abs(t->given->value[p]);
        t->norm = size > t->norm ? size : t->norm;
        add(t, t->given->column[p], t->given->value[p]);
    }
    t->given_count = t->count;
}

/* The matrix's `line`, less what the earlier steps take from it. */
static void compute_line(const elimination *e, triangle *own, const triangle *other, int64_t line)
{
    const wf_rows *lines = &own->lines;
    load_line(own, line);
    for (int64_t q = other->first[line]; q != NONE; q = other->links[q].next) {
        const int64_t step = other->links[q].line;
        const double complex facing = other->lines.value[q];
        const double complex factor =
            -times(e->rule.is_hermitian ? conj(facing) : facing, e->inverse_pivot[step]);
        for (int64_t p = own->cursor[step], end = lines->start[step + 1]; p < end; p++)
            add(own, lines->column[p], times(factor, lines->value[p]));
    }
}

/* Threshold partial pivoting: the row in place stays unless another is far larger in this column.
 */
static void choose_row(elimination *e, const triangle *column, int64_t k)
{
    const int32_t in_place = e->row_at[k];
    int32_t best = in_place;
    double to_beat = column->is_listed[best] ? wf_rough_abs(column->value[best]) / WEAK_PIVOT : 0;
    for (int64_t p = 0; p < column->count; p++) {
        const double size = wf_rough_abs(column->value[column->index[p]]);
        if (size > to_beat) {
            to_beat = size;
            best = (int32_t)column->index[p];
        }
    }
    e->row_at[e->place_of_row[best]] = in_place;
    e->place_of_row[in_place] = e->place_of_row[best];
    e->row_at[k] = best;
    e->place_of_row[best] = (int32_t)k;
}

/* A tiny pivot is replaced, so that the pattern beyond it still means something. */
static double complex pivot_of(const triangle *row, int64_t k)
{
    if (row->is_listed[k] && wf_rough_abs(row->value[k]) > TINY_PIVOT * row->norm)
        return row->value[k];
    return row->norm > 0 ? row->norm : 1;
}

/* Moves the `wanted` largest entries to the front of `index`, by Hoare's selection. */
static void select_largest(const double *size, int64_t *index, int64_t count, int64_t wanted)
{
    for (int64_t low = 0, high = count - 1; low < wanted && wanted <= high;) {
        const double middle = size[index[wanted]];
        int64_t i = low, j = high;
        while (i <= j) {
            while (size[index[i]] > middle)
                i++;
            while (size[index[j]] < middle)
                j--;
            if (i <= j) {
                const int64_t swapped = index[i];
                index[i++] = index[j];
                index[j--] = swapped;
            }
        }
        if (j < wanted)
            low = i;
        if (wanted < i)
            high = j;
    }
}

/* Of the entries from `first` on, keeps the `most` largest. */
static void keep_largest(const elimination *e, triangle *t, int64_t first, double most)
{
    if ((double)(t->count - first) <= most)
        return;
    select_largest(e->size, t->index + first, t->count - first, (int64_t)most);
    t->count = first + (int64_t)most;
}

/* Takes the pivot out of the line for good, and drops the fill that is below `least`. */
static void drop_small(const elimination *e, triangle *t, int64_t pivot_index, double least)
{
    const int64_t count = t->count, given = t->given_count;
    t->count = t->given_count = 0;
    for (int64_t p = 0; p < count; p++) {
        const int64_t j = t->index[p];
        t->is_listed[j] = false;
        e->size[j] = wf_rough_abs(t->value[j]);
        if (j != pivot_index && (p < given || e->size[j] >= least)) {
            t->index[t->count++] = j;
            t->given_count += p < given;
        }
    }
    t->is_listed[pivot_index] = true;
}

static void store_line(const elimination *e, triangle *t, int64_t k)
{
    wf_rows *lines = &t->lines;
    const int64_t first = lines->start[k], room = lines->room;
    if (wf_fill_reserve(lines, first + t->count, &e->rule, e->failure) && lines->room > room)
        t->links = wf_grow(t->links, lines->room, sizeof *t->links, e->failure);
    if (e->failure->status)
        return;
    wf_sort_indices(t->index, t->count);
    for (int64_t p = first; p < first + t->count; p++) {
        const int64_t j = t->index[p - first];
        lines->column[p] = (int32_t)j;
        lines->value[p] = t->value[j];
        t->links[p] = (list_link){t->first[j], (int32_t)k};
        t->first[j] = p;
    }
    t->cursor[k] = first;
    lines->start[k + 1] = first + t->count;
}

static void finish_line(const elimination *e, triangle *t, int64_t k, int64_t pivot_index,
                        double pivot_size)
{
    drop_small(e, t, pivot_index, e->rule.drop * fmin(t->norm, pivot_size));
    keep_largest(e, t, t->given_count, e->share + SPENT_AT_ONCE * t->savings);
    t->savings += e->share - (double)(t->count - t->given_count);
    keep_largest(e, t, 0, (double)e->longest_line);
    store_line(e, t, k);

    for (int64_t q = t->first[pivot_index]; q != NONE; q = t->links[q].next) {
        int64_t *cursor = &t->cursor[t->links[q].line];
        while (*cursor < t->lines.start[t->links[q].line + 1] &&
               t->is_listed[t->lines.column[*cursor]])
            ++*cursor;
    }
}

/* `lower` is `upper` if the matrix is Hermitian. */
static void eliminate(elimination *e, triangle *lower, triangle *upper, int64_t k)
{
    if (lower != upper) {
        compute_line(e, lower, upper, k);
        if (e->rule.exchanges_rows)
            choose_row(e, lower, k);
    }
    compute_line(e, upper, lower, e->row_at[k]);
    const double complex pivot = pivot_of(upper, k);
    e->inverse_pivot[k] = 1 / pivot;
    if (lower != upper)
        finish_line(e, lower, k, e->row_at[k], wf_rough_abs(pivot));
    finish_line(e, upper, k, k, wf_rough_abs(pivot));
}

static triangle triangle_create(const wf_rows *given, wf_failure *failure)
{
    const int64_t n = given->count;
    const triangle t = {.given = given,
                        .lines = wf_rows_create(n, 0, true, failure),
                        .cursor = wf_allocate(failure, n, sizeof(int64_t)),
                        .first = wf_allocate(failure, n, sizeof(int64_t)),
                        .value = wf_allocate(failure, n, sizeof(double complex)),
                        .is_listed = wf_allocate(failure, n, sizeof(bool)),
                        .index = wf_allocate(failure, n, sizeof(int64_t))};
    for (int64_t i = 0; t.first && i < n; i++)
        t.first[i] = NONE;
    return t;
}

/* Frees all but the pattern of its lines. */
static wf_rows triangle_finish(triangle *t)
{
    free(t->cursor);
    free(t->first);
    free(t->links);
    free(t->value);
    free(t->is_listed);
    free(t->index);
    free(t->lines.value);
    t->lines.value = NULL;
    return t->lines;
}

static elimination elimination_create(const wf_rows *a, wf_fill_rule rule, wf_failure *failure)
{
    const int64_t n = a->count;
    const double mean_line = n > 0 ? (double)a->start[n] / (2 * (double)n) : 0;
    const double longest = LONG_LINE + LONG_MULTIPLE * (1 + rule.fill) * mean_line;
    const elimination e = {.rule = rule,
                           .failure = failure,
                           .longest_line = (int64_t)fmin((double)n, longest),
                           .share = fmin((double)n, rule.fill * mean_line),
                           .inverse_pivot = wf_allocate(failure, n, sizeof(double complex)),
                           .row_at = wf_allocate(failure, n, sizeof(int32_t)),
                           .place_of_row = wf_allocate(failure, n, sizeof(int32_t)),
                           .size = wf_allocate(failure, n, sizeof(double))};
    for (int32_t i = 0; i < n && !failure->status; i++)
        e.row_at[i] = e.place_of_row[i] = i;
    return e;
}

wf_fill wf_fill_by_threshold(const wf_rows *a, wf_fill_rule rule, wf_failure *failure)
{
    if (failure->status)
        return (wf_fill){0};
    elimination e = elimination_create(a, rule, failure);
    wf_rows transpose = rule.is_hermitian ? (wf_rows){0} : wf_rows_transposed(a, failure);
    triangle lower = triangle_create(&transpose, failure), upper = triangle_create(a, failure);
    for (int64_t k = 0; k < a->count && !failure->status; k++)
        eliminate(&e, rule.is_hermitian ? &upper : &lower, &upper, k);
    wf_rows_destroy(&transpose);

    wf_rows columns = triangle_finish(&lower);
    wf_fill fill = {.upper = triangle_finish(&upper), .row_at = e.row_at};
    for (int64_t p = 0; !failure->status && p < columns.start[columns.count]; p++)
        columns.column[p] = e.place_of_row[columns.column[p]];
    fill.lower = wf_rows_transposed(rule.is_hermitian ? &fill.upper : &columns, failure);
    wf_rows_destroy(&columns);
    free(e.inverse_pivot);
    free(e.place_of_row);
    free(e.size);
    return fill;
}
