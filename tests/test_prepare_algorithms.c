/* The algorithms that choose a prepared matrix, against dense references. */
#include "harness.h"
#include "numbers.h"

#include "precond/prepare/fill.h"
#include "precond/prepare/matching.h"

#include <stdlib.h>

enum { NO_LEVEL = 1000 };

static wf_failure failure;

typedef struct {
    int n;
    double complex *at;
} dense;

/* Each entry is there with a chance of `per_row` in n. Sizes spread over `decades`. */
static dense random_dense(int n, int per_row, double decades)
{
    const dense a = {n, scratch(n * n, sizeof *a.at)};
    for (int k = 0; k < n * n; k++)
        if (random_below(n) < per_row)
            a.at[k] = random_number() * pow(10, decades * creal(random_number()));
    return a;
}

static dense dominant_dense(int n, bool is_hermitian)
{
    const dense a = random_dense(n, 3, 0);
    for (int i = 0; i < n; i++) {
        a.at[i * n + i] = 6;
        for (int j = 0; is_hermitian && j < i; j++)
            a.at[i * n + j] = conj(a.at[j * n + i]);
    }
    return a;
}

static wf_rows *empty_rows(int64_t n, int64_t room)
{
    wf_rows *rows = scratch(1, sizeof *rows);
    *rows = (wf_rows){n, scratch(n + 1, sizeof(int64_t)), scratch(room, sizeof(int32_t)),
                      scratch(room, sizeof(double complex)), room};
    return rows;
}

/* Adds to the row `i`, which is the last so far. */
static void append(wf_rows *rows, int i, int j, double complex value)
{
    const int64_t k = rows->start[i + 1] > 0 ? rows->start[i + 1] : rows->start[i];
    rows->column[k] = j;
    rows->value[k] = value;
    rows->start[i + 1] = k + 1;
}

/* Some zeros are stored. */
static wf_rows *rows_of(dense a, bool stores_zeros)
{
    wf_rows *rows = empty_rows(a.n, a.n * a.n);
    for (int i = 0; i < a.n; i++) {
        rows->start[i + 1] = rows->start[i];
        for (int j = 0; j < a.n; j++)
            if (a.at[i * a.n + j] != 0 || (stores_zeros && random_below(3) == 0))
                append(rows, i, j, a.at[i * a.n + j]);
    }
    return rows;
}

typedef struct {
    int nonzeros;
    double product; /* of those */
} merit;

static merit with_entry(merit m, double complex entry)
{
    return entry == 0 ? m : (merit){m.nonzeros + 1, m.product * cabs(entry)};
}

/* NOLINTNEXTLINE(misc-no-recursion): tries every order of a few rows */
static merit best_matching(dense a, int column, unsigned taken)
{
    merit best = {0, column == a.n};
    for (int i = 0; column < a.n && i < a.n; i++)
        if (!(taken >> i & 1)) {
            const merit m =
                with_entry(best_matching(a, column + 1, taken | 1U << i), a.at[i * a.n + column]);
            if (m.nonzeros > best.nonzeros ||
                (m.nonzeros == best.nonzeros && m.product > best.product))
                best = m;
        }
    return best;
}

/* Returns the matching's merit, after checking that it is a permutation, and its scaling. */
static merit checked_matching(dense a)
{
    const int n = a.n;
    int32_t *row_of = scratch(n, sizeof *row_of);
    bool *is_taken = scratch(n, sizeof *is_taken);
    const wf_scaling scaling = wf_match(rows_of(a, true), row_of, &failure);
    defer(free, scaling.row);
    defer(free, scaling.column);
    merit found = {0, 1};
    for (int j = 0; j < n; j++) {
        expect_true(row_of[j] >= 0 && row_of[j] < n && !is_taken[row_of[j]]);
        is_taken[row_of[j]] = true;
        found = with_entry(found, a.at[row_of[j] * n + j]);
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            const double size = scaling.row[i] * cabs(a.at[i * n + j]) * scaling.column[j];
            expect_true(size < (found.nonzeros == n ? 1 + 1e-10 : 2));
            expect_true(found.nonzeros < n || row_of[j] != i || size > 1 - 1e-10);
        }
    return found;
}

static void a_matching_is_the_best_of_all(void **state)
{
    (void)state;
    int perfect = 0, singular = 0;
    for (int trial = 0; trial < 300; trial++) {
        case_begin("trial %d", trial);
        const dense a = random_dense(trial % 7, 2 + trial % 3, trial % 5 * 3);
        const merit best = best_matching(a, 0, 0), found = checked_matching(a);
        expect_true(found.nonzeros == best.nonzeros);
        expect_true(best.nonzeros < a.n || fabs(found.product / best.product - 1) < 1e-10);
        *(best.nonzeros == a.n ? &perfect : &singular) += 1;
        case_end();
    }
    expect_true(perfect > 100 && singular > 20);
}

/* Such a scaling proves the matching optimal. */
static void a_large_matching_has_its_scaling(void **state)
{
    (void)state;
    const dense a = random_dense(300, 12, 2);
    expect_true(checked_matching(a).nonzeros == a.n);
}

static int *dense_levels(dense a)
{
    const int n = a.n;
    int *level = scratch(n * n, sizeof *level);
    for (int k = 0; k < n * n; k++)
        level[k] = a.at[k] != 0 ? 0 : NO_LEVEL;
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                if (level[i * n + k] + level[k * n + j] + 1 < level[i * n + j])
                    level[i * n + j] = level[i * n + k] + level[k * n + j] + 1;
    return level;
}

/* Destroys the fill. The result includes the diagonal. */
static bool *marks_of(wf_fill fill, int n)
{
    expect(!failure.status, "%s", failure.message);
    bool *mark = scratch(n * n, sizeof *mark);
    for (int i = 0; i < n; i++) {
        mark[i * n + i] = true;
        for (int64_t k = fill.lower.start[i]; k < fill.lower.start[i + 1]; k++)
            mark[i * n + fill.lower.column[k]] = true;
        for (int64_t k = fill.upper.start[i]; k < fill.upper.start[i + 1]; k++)
            mark[i * n + fill.upper.column[k]] = true;
    }
    wf_fill_destroy(&fill);
    return mark;
}

static void expect_levels(const bool *mark, dense a, int levels)
{
    const int *level = dense_levels(a);
    for (int k = 0; k < a.n * a.n; k++)
        expect(mark[k] == (level[k] <= levels), "(%d, %d) has level %d", k / a.n, k % a.n,
               level[k]);
}

static void fill_by_levels_is_the_textbooks(void **state)
{
    (void)state;
    for (int trial = 0; trial < 20; trial++) {
        const wf_fill_rule rule = {
            .is_hermitian = trial % 2, .levels = trial % 5, .most_entries = INT64_MAX};
        const dense a = dominant_dense(1 + 4 * trial, rule.is_hermitian);
        expect_levels(marks_of(wf_fill_by_levels(rows_of(a, false), rule, &failure), a.n), a,
                      rule.levels);
    }
}

static bool *threshold_marks(dense a, bool is_hermitian, double drop, double fill)
{
    const wf_fill_rule rule = {is_hermitian, 0, drop, fill, INT64_MAX, false};
    return marks_of(wf_fill_by_threshold(rows_of(a, false), rule, &failure), a.n);
}

static void dropping_nothing_gives_the_complete_factors(void **state)
{
    (void)state;
    for (int trial = 0; trial < 10; trial++) {
        const dense a = dominant_dense(1 + 9 * trial, trial % 2);
        expect_levels(threshold_marks(a, trial % 2, 0, 1e6), a, NO_LEVEL - 1);
    }
}

/* Eliminates within the marks. What then stands at each place is what was kept or dropped there. */
static void eliminate_within(dense a, const bool *mark)
{
    const int n = a.n;
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                if (mark[i * n + k] && mark[k * n + j])
                    a.at[i * n + j] -= a.at[i * n + k] * a.at[k * n + j] / a.at[k * n + k];
}

static void the_fill_that_is_kept_is_that_above_the_threshold(void **state)
{
    (void)state;
    const double drop = 2e-3;
    for (int is_hermitian = 0; is_hermitian < 2; is_hermitian++) {
        const dense a = dominant_dense(80, is_hermitian);
        const int *level = dense_levels(a);
        const bool *mark = threshold_marks(a, is_hermitian, drop, 1e6);
        eliminate_within(a, mark);
        for (int i = 0; i < a.n; i++)
            for (int j = 0; j < a.n; j++) {
                const int k = i * a.n + j, step = i < j ? i : j;
                const double least = drop * fmin(6, wf_rough_abs(a.at[step * a.n + step]));
                expect_true(mark[k] == (level[k] == 0 || wf_rough_abs(a.at[k]) >= least));
            }
    }
}

static void exchanging_rows_bounds_the_multipliers(void **state)
{
    (void)state;
    enum { N = 60 };
    const dense a = random_dense(N, 10, 1), moved = {N, scratch(N * N, sizeof *a.at)};
    const wf_fill_rule rule = {
        .drop = 1e-3, .fill = 1e6, .most_entries = INT64_MAX, .exchanges_rows = true};
    const wf_fill fill = wf_fill_by_threshold(rows_of(a, false), rule, &failure);
    for (int k = 0; k < N * N; k++)
        moved.at[k] = a.at[fill.row_at[k / N] * N + k % N];
    eliminate_within(moved, marks_of(fill, N));
    for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++)
            expect_true(cabs(moved.at[i * N + j]) < 15 * cabs(moved.at[j * N + j]));
}

static void a_limit_keeps_the_largest_fill(void **state)
{
    (void)state;
    /* Only row 1 of U has fill, which is a multiple of row 0. */
    enum { N = 40 };
    const dense a = {N, scratch(N * N, sizeof *a.at)};
    for (int i = 0; i < N; i++) {
        a.at[i] = (1 + i * 7 % N) / (double)N;
        a.at[i * N + i] = 1;
    }
    a.at[N] = 1;
    const bool *mark = threshold_marks(a, false, 0, 5);
    int kept = 0;
    for (int j = 2; j < N; j++) {
        kept += mark[N + j];
        for (int other = 2; other < N; other++)
            expect_true(mark[N + j] || !mark[N + other] || creal(a.at[other]) > creal(a.at[j]));
    }
    expect_true(kept >= 5 && kept < N - 2);
}

/* Its first row and column are full, so its complete factors are dense. */
static wf_rows *arrow(int n, double diagonal)
{
    wf_rows *a = empty_rows(n, 3 * n);
    for (int j = 0; j < n; j++)
        append(a, 0, j, j == 0 ? diagonal : 1);
    for (int i = 1; i < n; i++) {
        append(a, i, 0, 1);
        append(a, i, i, diagonal);
    }
    return a;
}

static void dense_rows_and_zero_pivots_stay_within_the_limit(void **state)
{
    (void)state;
    enum { N = 50000 };
    for (int diagonal = 0; diagonal < 2; diagonal++) {
        const wf_fill_rule rule = {.fill = 2, .most_entries = INT64_MAX};
        wf_fill fill = wf_fill_by_threshold(arrow(N, diagonal), rule, &failure);
        const int64_t entries = fill.lower.start[N] + fill.upper.start[N];
        wf_fill_destroy(&fill);
        expect_true(entries > 0 && entries <= 2 * N + 2 * 3 * N);
    }
}

static void fill_beyond_the_memory_is_an_error(void **state)
{
    (void)state;
    wf_failure refusal = {0};
    const wf_fill_rule rule = {.levels = 1, .most_entries = 100000};
    wf_fill fill = wf_fill_by_levels(arrow(10000, 1), rule, &refusal);
    wf_fill_destroy(&fill);
    expect_true(refusal.status == WEFT_OUT_OF_MEMORY);
    expect_mention(refusal.message, "less fill");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_matching_is_the_best_of_all),
                                       TEST(a_large_matching_has_its_scaling),
                                       TEST(fill_by_levels_is_the_textbooks),
                                       TEST(dropping_nothing_gives_the_complete_factors),
                                       TEST(the_fill_that_is_kept_is_that_above_the_threshold),
                                       TEST(exchanging_rows_bounds_the_multipliers),
                                       TEST(a_limit_keeps_the_largest_fill),
                                       TEST(dense_rows_and_zero_pivots_stay_within_the_limit),
                                       TEST(fill_beyond_the_memory_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
