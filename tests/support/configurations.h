/* The devices and lane counts that tests run on.
 *
 * These are 1, 2, 3 and 7 CPU workers, and the GPU if a context can be made on it. With
 * WEFT_TEST_REQUIRE_GPU=1 the lack of a GPU is a failure; WEFT_TEST_ONLY_GPU=1 also leaves out the
 * CPU workers. */
#pragma once

#include <weft/weft.h>

/* Runs an array of cmocka tests on each configuration, with a weft_context as their state. Adds
 * those that fail to `failures`. */
#define RUN_ON_EACH_CONFIGURATION(tests, failures)                                                 \
    while (configuration_next())                                                                   \
    (failures) += cmocka_run_group_tests_name(configuration_options(), tests, configuration_open,  \
                                              configuration_close)

/* Moves to the next configuration. After the last it returns false, and can start again. */
bool configuration_next(void);

/* The options of the current configuration, or "" outside one. */
const char *configuration_options(void);

/* A cmocka group's set-up and tear-down. */
int configuration_open(void **state);
int configuration_close(void **state);

/* Whether the GPU is one of the configurations. */
bool gpu_is_tested(void);
