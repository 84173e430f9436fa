/* A short, repeatable run of the fuzzing harness, on real threads and ranks. */
#include "fuzz/checks.h"
#include "test_files.h"

typedef struct {
    uint8_t bytes[2 * LONGEST_SEED];
    size_t size;
} input;

static void insert(input *into, size_t at, const char *word)
{
    const size_t length = strlen(word);
    memmove(into->bytes + at + length, into->bytes + at, into->size - at);
    memcpy(into->bytes + at, word, length); /* NOLINT(bugprone-not-null-terminated-result) */
    into->size += length;
}

static void mutate(input *of)
{
    static const char *const words[] = {"\n",
                                        "\r",
                                        " ",
                                        "%",
                                        "-",
                                        ".",
                                        ",",
                                        "=",
                                        "0",
                                        "e",
                                        "e-400",
                                        "2147483647",
                                        "9223372036854775807",
                                        "\x1B"};
    const size_t at = random_bits() % of->size;
    switch (random_bits() % 5) {
    case 0:
        of->bytes[at] ^= 1 << random_bits() % 8;
        break;
    case 1:
        of->bytes[at] = random_bits() % 2 ? 0 : 0xFF;
        break;
    case 2:
        of->size = at + 1;
        break;
    case 3:
        of->bytes[at] = of->bytes[random_bits() % of->size];
        break;
    default:
        insert(of, at, words[random_bits() % COUNT(words)]);
    }
}

/* Every seed must be accepted, and of the mutants some but not all. */
static void run_mutants(size_t (*seed)(int, uint8_t *), bool (*check)(const uint8_t *, size_t),
                        int mutants_of_seed)
{
    int accepted = 0, refused = 0;
    input original;
    for (int index = 0; (original.size = seed(index, original.bytes)) > 0; index++) {
        assert_true(check(original.bytes, original.size));
        for (int i = 0; i < mutants_of_seed; i++) {
            input mutant = original;
            for (int change = 0; change <= i % 3; change++)
                mutate(&mutant);
            ++*(check(mutant.bytes, mutant.size) ? &accepted : &refused);
        }
    }
    assert_true(accepted > 0 && refused > 0);
}

static bool check_file(const uint8_t *bytes, size_t size)
{
    return fuzz_readers(alone, together, bytes, size);
}

static void damaged_files_are_read_alike_or_refused(void **state)
{
    (void)state;
    run_mutants(files_seed, check_file, together->ranks > 1 ? 10 : 60);
}

static void damaged_options_are_parsed_or_refused(void **state)
{
    (void)state;
    run_mutants(options_seed, fuzz_options, 50);
}

static void damaged_arguments_are_parsed_or_refused(void **state)
{
    (void)state;
    run_mutants(arguments_seed, fuzz_arguments, 300);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_files_are_read_alike_or_refused),
        cmocka_unit_test(damaged_options_are_parsed_or_refused),
        cmocka_unit_test(damaged_arguments_are_parsed_or_refused),
    };
    return run_file_tests(argc, argv, tests, COUNT(tests));
}
