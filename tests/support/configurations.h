/* The devices and lane counts that tests run on.
 *
 * These are 1, 2, 3 and 7 CPU workers, and the GPU if a context can be made on it. With
 * WEFT_TEST_REQUIRE_GPU=1 the lack of a GPU is a failure; WEFT_TEST_ONLY_GPU=1 also leaves out the
 * CPU workers. */
#pragma once

#include <weft/weft.h>

struct CMUnitTest;

/* Runs the tests on each configuration, with a weft_context as their state. Returns the program's
 * exit status. */
int run_on_each_configuration(const struct CMUnitTest *tests, int count);

/* The options of the current configuration, or "" outside one. */
const char *configuration_options(void);

/* Whether the GPU is one of the configurations. */
bool gpu_is_tested(void);
