/* Reading PETSc binary files, whole and in shares. */
#include "test_files.h"

static void put_bits(FILE *stream, int width, uint64_t bits)
{
    for (int byte = width - 1; byte >= 0; byte--)
        assert_true(fputc((int)(bits >> 8 * byte & 0xff), stream) != EOF);
}

static void put_integers(FILE *stream, int width, const int *integers, int count)
{
    for (int i = 0; i < count; i++)
        put_bits(stream, width, (uint64_t)integers[i]);
}

static void put_numbers(FILE *stream, int width, const double *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        const union {
            float value;
            uint32_t bits;
        } narrow = {(float)numbers[i]};
        const union {
            double value;
            uint64_t bits;
        } wide = {numbers[i]};
        put_bits(stream, width, width == 4 ? narrow.bits : wide.bits);
    }
}

/* Three entries in two rows: a double matrix with its Vec is as long as a complex one without. */
static void check_petsc_build(int integer_width, int number_width, int parts, bool has_rhs)
{
    const dense matrix = {2, 2, parts, {4, -1, 0.5, parts - 1, 3 * (parts - 1)}};
    const double rhs[] = {5, 6, 7, 8};
    FILE *stream = create("a");
    put_integers(stream, integer_width, (int[]){PETSC_MAT, 2, 2, 3, 2, 1, 0, 1, 0}, 9);
    put_numbers(stream, number_width, matrix.numbers, 3 * parts);
    if (has_rhs) {
        put_integers(stream, integer_width, (int[]){PETSC_VEC, 2}, 2);
        put_numbers(stream, number_width, rhs, 2 * parts);
    }
    assert_int_equal(fclose(stream), 0);

    assert_holds("a", &matrix);
    wf_file file = load(together, "a");
    assert_int_equal(file.rhs != NULL, has_rhs);
    if (has_rhs)
        assert_memory_equal(file.rhs, rhs + file.first_row * parts,
                            sizeof(double) * file.matrix.rows * parts);
    wf_file_free(&file);
}

static void files_of_every_petsc_build_are_read(void **state)
{
    (void)state;
    for (int build = 0; build < 16; build++)
        check_petsc_build(build & 1 ? 8 : 4, build & 2 ? 8 : 4, build & 4 ? 2 : 1, build & 8);
}

static void save_petsc(const int *integers, int count, int width, const double *numbers, int length)
{
    FILE *stream = create("a");
    put_integers(stream, 4, integers, count);
    put_numbers(stream, width, numbers, length);
    assert_int_equal(fclose(stream), 0);
}

static void a_dense_petsc_matrix_is_read(void **state)
{
    (void)state;
    const dense matrix = {2, 3, 1, {0.1, 0.2, 0.3, 1.0 / 3, 2.1e11, 1e-9}};
    save_petsc((int[]){PETSC_MAT, 2, 3, -1}, 4, 8, matrix.numbers, 6);
    assert_holds("a", &matrix);
}

static void a_matrix_with_uncounted_entries_is_read(void **state)
{
    (void)state;
    save_petsc((int[]){PETSC_MAT, 2, 2, INT32_MAX, 1, 2, 1, 0, 1}, 9, 8, (double[]){1, 2, 3}, 3);
    assert_holds("a", &(dense){2, 2, 1, {0, 1, 2, 3}});
}

static void later_objects_are_not_held_and_have_a_limit(void **state)
{
    (void)state;
    static const char zeros[16];
    save_petsc((int[]){PETSC_VEC, 1, 0x40000000, 0, PETSC_MAT}, 5, 8, NULL, 0);
    compress_file("a");
    assert_int_equal(truncate("a", INT64_C(1) << 35), 0);
    assert_holds("a", &(dense){1, 1, 1, {2}});
    append_bomb(zeros, 1);
    assert_holds("z", &(dense){1, 1, 1, {2}});
    if (together->ranks == 1) { /* each rank would do the same */
        append_bomb(zeros, 100);
        assert_refused("z", ": the gzip data go on for more than");
    }

    save_petsc((int[]){PETSC_VEC, 1 << 20}, 2, 8, NULL, 0);
    assert_refused_under_cap("a", WEFT_OUT_OF_MEMORY, "but the option memory is");
}

static void complex_floats_need_enough_evidence(void **state)
{
    (void)state;
    double numbers[40];
    for (size_t i = 0; i < COUNT(numbers); i++)
        numbers[i] = random_double(2);
    save_petsc((int[]){PETSC_VEC, 20}, 2, 4, numbers, 40);
    wf_file file = load(together, "a");
    assert_int_equal(file.matrix.type, WEFT_COMPLEX_DOUBLE);
    wf_file_free(&file);

    save_petsc((int[]){PETSC_VEC, 9}, 2, 4, numbers, 18);
    assert_refused("a", ": the type of the values is ambiguous");
}

static void objects_after_the_rhs_may_have_another_type(void **state)
{
    (void)state;
    FILE *stream = create("a");
    put_integers(stream, 4, (int[]){PETSC_MAT, 1, 1, 1, 1, 0}, 6);
    put_numbers(stream, 8, (double[]){1, 2}, 2);
    for (int parts = 2; parts > 0; parts--) {
        put_integers(stream, 4, (int[]){PETSC_VEC, 1}, 2);
        put_numbers(stream, 8, (double[]){3, 4}, parts);
    }
    assert_int_equal(fclose(stream), 0);
    assert_holds("a", &(dense){1, 1, 2, {1, 2}});
}

static void bad_petsc_files_are_refused(void **state)
{
    (void)state;
    static const struct {
        int integers[7], count;
        const char *words;
    } files[] = {
        {{7}, 1, ": the file is neither"},
        {{PETSC_MAT, 1}, 2, ": the file ends within its header"},
        {{PETSC_MAT, -1, 1, 0}, 4, ": the size -1 x 1 is negative"},
        {{PETSC_MAT, 2, 1, 1, 1}, 5, ": the file ends within its row lengths"},
        {{PETSC_MAT, INT32_MAX, 1, 1, 1},
         5,
         ": the size 2147483647 x 1 is too large for 1 entries"},
        {{PETSC_MAT, 2000000000, 2000000000, 2000000000}, 4, ": the header promises 2000000000"},
        {{PETSC_MAT, 1, 1, 1 << 30, 1 << 30}, 5, ": the header promises 1073741824 entries"},
        {{PETSC_MAT, 1, 1, 1, 2}, 5, ": row 0 cannot have 2 entries"},
        {{PETSC_MAT, 1, 1, 2, 1}, 5, ": the rows have 1 entries, but the header says 2"},
        {{PETSC_MAT, 2, 1, 2, 1, 1, 0}, 7, ": the file ends within its column indices"},
        {{PETSC_MAT, 1, 1, 1, 1, 1}, 6, ": entry 0 has the column index 1"},
        {{PETSC_MAT, INT32_MAX, INT32_MAX, -1}, 4, ": the header promises"},
        {{PETSC_VEC, 2, 0, 0, 0}, 5, ": the file is cut short"},
        {{PETSC_MAT, 1, 1, 0, 0, PETSC_VEC, 1}, 7, ": the file is cut short"},
        {{PETSC_VEC, 1, 0x7ff00000, 0}, 4, ": entry 0 of the vector is not finite"},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        save_petsc(files[i].integers, files[i].count, 8, NULL, 0);
        assert_refused("a", files[i].words);
    }
}

/* The first half of the rows is empty, and the files outgrow every buffer of the reader. */
static void shares_are_balanced_by_entries(void **state)
{
    (void)state;
    enum { ROWS = 5010, LENGTH = 40, ENTRIES = ROWS / 2 * LENGTH, BLOCK = 5 };
    static int64_t start[ROWS + 1], column[ENTRIES];
    static double value[ENTRIES];
    for (int64_t row = ROWS / 2; row < ROWS; row++)
        start[row + 1] = start[row] + LENGTH;
    for (int k = 0; k < ENTRIES; k++) {
        column[k] = k % ROWS;
        value[k] = k;
    }
    const weft_arrays csr = {.rows = ROWS,
                             .cols = ROWS,
                             .entries = ENTRIES,
                             .row = start,
                             .column = column,
                             .value = value,
                             .index_type = WEFT_INT64};
    static const char *const paths[] = {"a", "a.gz"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        assert_int_equal(write_arrays(paths[i], false, &csr), WEFT_OK);
        wf_file file = load(together, paths[i]);
        const weft_arrays *a = &file.matrix;
        const int64_t first = start[file.first_row];
        assert_true(llabs(a->entries + a->rows - (ENTRIES + ROWS) / together->ranks) <=
                    30 * (LENGTH + 1));
        assert_int_equal(file.first_row % BLOCK, 0);
        assert_int_equal(a->entries, start[file.first_row + a->rows] - first);
        assert_memory_equal(a->value, value + first, a->entries * sizeof *value);
        for (int64_t k = 0; k < a->entries; k++)
            assert_int_equal(((const int32_t *)a->column)[k], column[first + k]);
        wf_file_free(&file);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_of_every_petsc_build_are_read),
        cmocka_unit_test(a_dense_petsc_matrix_is_read),
        cmocka_unit_test(a_matrix_with_uncounted_entries_is_read),
        cmocka_unit_test(later_objects_are_not_held_and_have_a_limit),
        cmocka_unit_test(complex_floats_need_enough_evidence),
        cmocka_unit_test(objects_after_the_rhs_may_have_another_type),
        cmocka_unit_test(bad_petsc_files_are_refused),
        cmocka_unit_test(shares_are_balanced_by_entries),
    };
    return run_file_tests(argc, argv, tests, COUNT(tests));
}
