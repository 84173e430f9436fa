/* Planned moves of elements between lanes. The partition's tests also make them between ranks. */
#include "configurations.h"
#include "harness.h"
#include "objects.h"

#include "shuffle.h"
#include "vector.h"

enum { FROM_SIZE = 1500, TO_SIZE = 2100 };

static void check_shuffle(weft_context *context, const scalar_type *type)
{
    const number *values = random_numbers(type, FROM_SIZE);
    weft_vector *from = make_vector(context, type, FROM_SIZE, values);
    weft_vector *to = make_vector(context, type, TO_SIZE, constant_numbers(TO_SIZE, 7));
    int64_t *source = scratch(TO_SIZE, sizeof *source);
    number *wanted = scratch(TO_SIZE, sizeof *wanted);
    for (int64_t i = 0; i < TO_SIZE; i++) {
        source[i] = i % 11 == 0 ? -1 : random_below(FROM_SIZE);
        wanted[i] = source[i] < 0 ? 0 : values[source[i]];
    }

    wf_enter(context);
    wf_shuffle *shuffle =
        wf_shuffle_create(context, &from->layout, &to->layout.count, source, type->type);
    wf_record_shuffle(context->now, shuffle, from->values, to->values);
    wf_shuffle_destroy(shuffle);
    expect_ok(wf_finish(context));
    expect_same(TO_SIZE, read_vector(to, type, TO_SIZE), wanted);
}

static void elements_are_moved_repeated_or_zero(void **state)
{
    for_each_type(*state, check_shuffle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(elements_are_moved_repeated_or_zero)};
    return run_on_each_configuration(tests, COUNT(tests));
}
