/* Makes the library's allocations fail, one in each run of an application. The program must be
 * linked with the options that CMakeLists.txt gives to test_ranks_memory. */
#pragma once

#include "team.h"

typedef enum { OF_LANES, OF_HOST } allocation_kind;

/* A series of calls, each within `together` or `alone`. Its objects belong to the case. */
typedef struct application {
    void (*run)(const team *group, const struct application *self);
    const char *variant;
    bool has_other_ways; /* so that a call may succeed in spite of a fault */
} application;

/* Makes a collective or a local call. If a fault stops it, that must be reported as a lack of
 * memory, alike on all ranks if it is collective, and the call must succeed when made again. */
#define together(call) REPEAT_IF_STOPPED(call, true)
#define alone(call) REPEAT_IF_STOPPED(call, false)
#define REPEAT_IF_STOPPED(call, is_collective)                                                     \
    do                                                                                             \
        begin_call(#call);                                                                         \
    while (was_stopped(call, is_collective))
void begin_call(const char *name);
bool was_stopped(weft_status status, bool is_collective);

/* Adds a result to those that every run must share with the undisturbed one. */
void note_result(double result);

/* Runs the application once for each of `most` allocations, which are spread evenly over all that
 * it makes; $WEFT_TEST_FAULTS, if set, replaces `most`. The ranks take turns to be the one that
 * fails. A team with no context stands for a process without MPI. */
void fail_in_turn(const team *group, const application *app, allocation_kind kind, int64_t most);
