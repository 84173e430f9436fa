#include "configurations.h"

#include "harness.h"

#include <stdlib.h>
#include <string.h>

static const char *const options[] = {"device=cpu workers=1", "device=cpu workers=2",
                                      "device=cpu workers=3", "device=cpu workers=7", "device=gpu"};
enum { NONE = -1, GPU = COUNT(options) - 1 };
static int current = NONE;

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

bool configuration_next(void)
{
    unsetenv("WEFT_OPTIONS");
    current = current == NONE && is_set("WEFT_TEST_ONLY_GPU") ? GPU : current + 1;
    if (current > GPU || (current == GPU && !gpu_is_tested()))
        current = NONE;
    return current != NONE;
}

const char *configuration_options(void)
{
    return current == NONE ? "" : options[current];
}

int configuration_open(void **state)
{
    print_message("On %s:\n", configuration_options());
    weft_context *context = NULL;
    if (weft_context_create(configuration_options(), &context) != WEFT_OK) {
        print_error("%s\n", weft_error_message());
        return -1;
    }
    *state = context;
    return 0;
}

int configuration_close(void **state)
{
    weft_context_destroy(*state);
    return 0;
}
