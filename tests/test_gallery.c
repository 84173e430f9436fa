/* The gallery's matrices: their values, their structure, and their independence of the range. */
#include "gallery/gallery.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The checksums, sums of a_ij sin(i + 2 j), are those of the reference suite's matrices. */
static const struct {
    const char *name;
    bool symmetric;
    int64_t order, entries;
    double checksum;
} samples[] = {
    {"gallery:poisson:1", true, 1, 1, 0},
    {"gallery:poisson:2", true, 8, 32, -2.56812120136801},
    {"gallery:poisson:5", true, 125, 725, 6.49526971346185},
    {"gallery:reservoir:1", true, 1, 1, 0},
    {"gallery:reservoir:2", true, 8, 32, -15.1357329129126},
    {"gallery:reservoir:6", true, 216, 1296, -362.140711712158},
    {"gallery:elasticity:1", true, 12, 144, 0.501935787056734},
    {"gallery:elasticity:2", true, 54, 1764, -0.0363265599162583},
    {"gallery:elasticity:4", true, 300, 15210, -8.93426839454966},
    {"gallery:cloud:1", true, 1, 1, 0},
    {"gallery:cloud:2", true, 2, 4, 0.399707391475858},
    {"gallery:cloud:2000", true, 2000, 33050, 190.218875131929},
    {"gallery:convection:1", true, 1, 1, 0},
    {"gallery:convection:2", false, 8, 32, -2.26149248313419},
    {"gallery:convection:5", false, 125, 725, 6.79775472117278},
};

static wf_gallery *open_gallery(const char *name)
{
    wf_failure failure = {0};
    wf_gallery *gallery = wf_gallery_open(name, &failure);
    assert_non_null(gallery);
    assert_true(wf_gallery_prepare(gallery, &failure));
    return gallery;
}

static weft_arrays generate(const wf_gallery *gallery, int64_t first, int64_t count)
{
    wf_failure failure = {0};
    weft_arrays csr;
    assert_true(wf_gallery_generate(gallery, first, count, 1 + (int)(first % 3), &csr, &failure));
    assert_int_equal(csr.rows, count);
    assert_int_equal(csr.cols, wf_gallery_order(gallery));
    assert_int_equal(csr.index_type, WEFT_INT64);
    return csr;
}

static weft_arrays generate_whole(const char *name)
{
    wf_gallery *gallery = open_gallery(name);
    const weft_arrays csr = generate(gallery, 0, wf_gallery_order(gallery));
    wf_gallery_close(gallery);
    return csr;
}

static void release(const weft_arrays *csr)
{
    free((void *)csr->row);
    free((void *)csr->column);
    free((void *)csr->value);
}

/* NaN where nothing is stored. */
static double entry(const weft_arrays *csr, int64_t i, int64_t j)
{
    const int64_t *start = csr->row, *column = csr->column;
    for (int64_t k = start[i]; k < start[i + 1]; k++)
        if (column[k] == j)
            return ((const double *)csr->value)[k];
    return NAN;
}

static void values_are_those_of_the_reference_suite(void **state)
{
    (void)state;
    for (size_t s = 0; s < COUNT(samples); s++) {
        const weft_arrays csr = generate_whole(samples[s].name);
        const int64_t *start = csr.row, *column = csr.column;
        const double *value = csr.value;
        assert_int_equal(csr.rows, samples[s].order);
        assert_int_equal(csr.entries, samples[s].entries);
        double checksum = 0;
        for (int64_t i = 0; i < csr.rows; i++)
            for (int64_t k = start[i]; k < start[i + 1]; k++)
                checksum += value[k] * sin((double)(i + 2 * column[k]));
        assert_true(fabs(checksum - samples[s].checksum) < 1e-9);
        release(&csr);
    }
}

static void rows_are_sorted_and_symmetry_is_exact(void **state)
{
    (void)state;
    for (size_t s = 0; s < COUNT(samples); s++) {
        const weft_arrays csr = generate_whole(samples[s].name);
        const int64_t *start = csr.row, *column = csr.column;
        bool symmetric = true;
        for (int64_t i = 0; i < csr.rows; i++) {
            assert_true(entry(&csr, i, i) > 0);
            for (int64_t k = start[i]; k < start[i + 1]; k++) {
                assert_in_range(column[k], k > start[i] ? column[k - 1] + 1 : 0, csr.cols - 1);
                symmetric &= entry(&csr, i, column[k]) == entry(&csr, column[k], i);
            }
        }
        assert_int_equal(symmetric, samples[s].symmetric);
        release(&csr);
    }
}

static void assert_is_part(const weft_arrays *part, const weft_arrays *whole, int64_t first)
{
    const int64_t *start = (const int64_t *)whole->row + first;
    for (int64_t i = 0; i <= part->rows; i++)
        assert_int_equal(((const int64_t *)part->row)[i], start[i] - start[0]);
    assert_memory_equal(part->column, (const int64_t *)whole->column + start[0],
                        part->entries * sizeof(int64_t));
    assert_memory_equal(part->value, (const double *)whole->value + start[0],
                        part->entries * sizeof(double));
}

static void any_range_gives_the_same_rows(void **state)
{
    (void)state;
    enum { PARTS = 7 }; /* splits elasticity's nodes, and leaves empty parts of small matrices */
    for (size_t s = 0; s < COUNT(samples); s++) {
        wf_gallery *gallery = open_gallery(samples[s].name);
        const weft_arrays whole = generate(gallery, 0, samples[s].order);
        for (int64_t p = 0; p < PARTS; p++) {
            const int64_t first = whole.rows * p / PARTS, end = whole.rows * (p + 1) / PARTS;
            const weft_arrays part = generate(gallery, first, end - first);
            assert_is_part(&part, &whole, first);
            release(&part);
        }
        release(&whole);
        wf_gallery_close(gallery);
    }
}

static void the_largest_grid_ends_where_it_should(void **state)
{
    (void)state;
    const int64_t n = 1290, last = n * n * n - 1;
    wf_gallery *gallery = open_gallery("gallery:poisson:1290");
    weft_arrays csr = generate(gallery, last, 1);
    assert_true(csr.entries == 4 && entry(&csr, 0, last) == 6 &&
                entry(&csr, 0, last - n * n) == -1);
    release(&csr);

    wf_failure failure = {0};
    assert_false(wf_gallery_generate(gallery, last, 2, 1, &csr, &failure));
    assert_int_equal(failure.status, WEFT_BAD_ARGUMENT);
    wf_gallery_close(gallery);
}

static void bad_names_are_refused(void **state)
{
    (void)state;
    static const char *const names[] = {"gallery:",
                                        "gallery:pois:4",
                                        "gallery:poisson",
                                        "gallery:poisson:",
                                        "gallery:poisson:0",
                                        "gallery:poisson:-3",
                                        "gallery:poisson:4x",
                                        "gallery:poisson:4:4",
                                        "gallery:reservoir:1291",
                                        "gallery:elasticity:894",
                                        "gallery:cloud:2147483648",
                                        "gallery:cloud:99999999999999999999999"};
    for (size_t i = 0; i < COUNT(names); i++) {
        wf_failure failure = {0};
        assert_true(wf_gallery_names(names[i]));
        assert_null(wf_gallery_open(names[i], &failure));
        assert_int_equal(failure.status, WEFT_BAD_ARGUMENT);
        assert_non_null(strstr(failure.message, names[i]));
        assert_non_null(
            strstr(failure.message, "poisson, reservoir, elasticity, cloud, convection"));
    }
    assert_false(wf_gallery_names("gallery.mtx"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_those_of_the_reference_suite),
        cmocka_unit_test(rows_are_sorted_and_symmetry_is_exact),
        cmocka_unit_test(any_range_gives_the_same_rows),
        cmocka_unit_test(the_largest_grid_ends_where_it_should),
        cmocka_unit_test(bad_names_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
