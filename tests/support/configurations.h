/* The devices and lane counts that tests run on.
 *
 * These are 1, 2, 3 and 7 CPU workers, and 1, 2 and 4 GPUs as far as there are so many. Several
 * GPUs meet in each of their two ways. The environment can change that:
 *
 *   WEFT_TEST_REQUIRE_GPU=1          the lack of a GPU is a failure
 *   WEFT_TEST_ONLY_GPU=1             the same, and the CPU workers are left out
 *   WEFT_TEST_CONFIGURATIONS='a;b'   the options `a`, then the options `b`, and no others
 *   WEFT_TEST_SKIP_BELOW_GPUS=2      with fewer GPUs, the program exits as skipped */
#pragma once

#include <weft/weft.h>

struct CMUnitTest;

/* Runs the tests on each configuration, with a weft_context as their state. Returns the program's
 * exit status. */
int run_on_each_configuration(const struct CMUnitTest *tests, int count);

/* Leaves out the standard configurations with fewer or more CPU workers. */
void limit_cpu_workers(int fewest, int most);

/* Moves on to the next configuration, or to the first; false after the last. */
bool next_configuration(void);

/* The options of the current configuration, or "" outside one. */
const char *configuration_options(void);

/* Whether the GPU is one of the configurations. */
bool gpu_is_tested(void);
