/* Vectors hold exactly what they are given. */
#include "configurations.h"
#include "device_memory.h"
#include "harness.h"
#include "objects.h"
#include "scratch_files.h"

#include <inttypes.h>

/* Empty, fewer values than lanes, and sizes that no block divides. */
static const int64_t sizes[] = {0, 1, 5, 257, 10007};

static void check_contents(weft_context *context, const scalar_type *type)
{
    for (int i = 0; i < COUNT(sizes); i++) {
        const int64_t n = sizes[i];
        case_begin("%" PRId64 " values", n);
        weft_vector *vector = make_vector(context, type, n, NULL);
        expect_same(n, read_vector(vector, type, n), constant_numbers(n, 0));

        const number *values = random_numbers(type, n);
        expect_ok(weft_vector_set(vector, pack(type, n, values), WEFT_HOST));
        expect_same(n, read_vector(vector, type, n), values);

        expect_ok(weft_vector_fill(vector, -0.1));
        expect_same(n, read_vector(vector, type, n), constant_numbers(n, round_to(type, -0.1)));
        case_end(); /* the next vector may get this memory, and must still start as zeros */
    }
}

static void starts_as_zeros_then_holds_what_is_set_or_filled(void **state)
{
    for_each_type(*state, check_contents);
}

static void check_guard_zones(weft_context *context, const scalar_type *type)
{
    enum { SIZE = 37, GUARD = 64, ALL = SIZE + 2 * GUARD };
    number *wanted = random_numbers(type, ALL);
    char *buffer = pack(type, ALL, wanted);
    weft_vector *zeros = make_vector(context, type, SIZE, NULL);
    expect_ok(weft_vector_get(zeros, buffer + GUARD * type->size, WEFT_HOST));
    for (int i = 0; i < SIZE; i++)
        wanted[GUARD + i] = 0;
    expect_same(ALL, unpack(type, ALL, buffer), wanted);
}

static void get_writes_nothing_beyond_its_values(void **state)
{
    for_each_type(*state, check_guard_zones);
}

static void check_device_copies(weft_context *context, const scalar_type *type)
{
    enum { SIZE = 1001 };
    const size_t bytes = SIZE * type->size;
    const number *values = random_numbers(type, SIZE);
    weft_vector *vector = make_vector(context, type, SIZE, NULL);
    expect_ok(
        weft_vector_set(vector, copy_to_device(pack(type, SIZE, values), bytes), WEFT_DEVICE));
    expect_same(SIZE, read_vector(vector, type, SIZE), values);

    void *device = copy_to_device(scratch(SIZE, type->size), bytes);
    expect_ok(weft_vector_get(vector, device, WEFT_DEVICE));
    expect_same(SIZE, unpack(type, SIZE, copy_to_host(device, bytes)), values);
}

static void copies_to_and_from_device_memory(void **state)
{
    if (!context_info(*state).on_gpu)
        skip();
    for_each_type(*state, check_device_copies);
}

static void check_files(weft_context *context, const scalar_type *type)
{
    enum { SIZE = 131 };
    static const char *const names[] = {"x.mtx", "x.mtx.gz", "x.petsc"};
    const number *values = random_numbers(type, SIZE);
    weft_vector *vector = make_vector(context, type, SIZE, values);
    for (int i = 0; i < COUNT(names); i++) {
        case_begin("%s", names[i]);
        const char *path = scratch_path(names[i]);
        expect_ok(weft_vector_write(vector, path));
        expect_same(SIZE, read_vector_file(context, path, type, SIZE), values);
        case_end();
    }
}

static void reads_back_exactly_from_a_file(void **state)
{
    for_each_type(*state, check_files);
}

static void a_file_too_small_for_float_is_refused(void **state)
{
    const char *path =
        scratch_file("tiny.mtx", "%%MatrixMarket matrix array real general\n2 1\n1e-60\n0\n");
    weft_source *source = open_source(*state, path);
    expect_ok(
        weft_source_get_vector(source, make_vector(*state, &scalar_types[WEFT_DOUBLE], 2, NULL)));
    expect_status(
        weft_source_get_vector(source, make_vector(*state, &scalar_types[WEFT_FLOAT], 2, NULL)),
        WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "too small");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(starts_as_zeros_then_holds_what_is_set_or_filled),
        TEST(get_writes_nothing_beyond_its_values),
        TEST(copies_to_and_from_device_memory),
        TEST(reads_back_exactly_from_a_file),
        TEST(a_file_too_small_for_float_is_refused),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
