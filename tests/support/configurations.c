#include "configurations.h"

#include "harness.h"

#include <stdlib.h>
#include <string.h>

static const char *const options[] = {"device=cpu workers=1", "device=cpu workers=2",
                                      "device=cpu workers=3", "device=cpu workers=7", "device=gpu"};
enum { GPU = COUNT(options) - 1 };
static const char *current = "";

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "1") == 0;
}

bool gpu_is_tested(void)
{
    if (is_set("WEFT_TEST_REQUIRE_GPU") || is_set("WEFT_TEST_ONLY_GPU"))
        return true;
    weft_context *context = NULL;
    const bool is_present = weft_context_create(options[GPU], &context) == WEFT_OK;
    weft_context_destroy(context);
    return is_present;
}

const char *configuration_options(void)
{
    return current;
}

static int open_context(void **state)
{
    print_message("On %s:\n", current);
    weft_context *context = NULL;
    if (weft_context_create(current, &context) != WEFT_OK) {
        print_error("%s\n", weft_error_message());
        return -1;
    }
    *state = context;
    return 0;
}

static int close_context(void **state)
{
    weft_context_destroy(*state);
    return 0;
}

int run_on_each_configuration(const struct CMUnitTest *tests, int count)
{
    unsetenv("WEFT_OPTIONS");
    int failures = 0;
    for (int i = is_set("WEFT_TEST_ONLY_GPU") ? GPU : 0; i < GPU || (i == GPU && gpu_is_tested());
         i++) {
        current = options[i];
        /* cmocka's own macro for this needs the array, not a pointer to it. */
        failures +=
            _cmocka_run_group_tests(current, tests, (size_t)count, open_context, close_context);
    }
    current = "";
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
