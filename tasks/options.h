/* The options of a context or a solver, parsed from "key=value" words. */
#pragma once

#include "failure.h"

#include <weft/weft_inspect.h>

enum {
    WF_MAX_GPUS = 16 /* of a process */,
    WF_MOST_HISTORY = 16,
    WF_ALL = -1,
    WF_PATH_SIZE = 1024
};

typedef struct {
    int count;
    int number[WF_MAX_GPUS];
} wf_device_list;

/* A choice points into the table, at one of its words. A count of 0 stands for "auto", and one of
 * WF_ALL for "all". A negative `rtol`, `drop` or `fill` is "auto". */
typedef struct {
    const char *ksp, *pc, *smoother;
    double rtol, atol;
    int64_t max_it, min_it, restart;
    const char *reuse, *guess, *dump_solves;
    double rebuild_growth;
    int64_t history, test_every;
    const char *ordering, *coupling, *matching, *partition;
    int64_t block_size, levels, degree;
    double drop, fill, filter;
    const char *precision, *executor;
    const char *device, *meeting, *mpi_memory, *check;
    int64_t workers, gpus;
    int64_t memory; /* 0 for no cap */
    wf_device_list devices;
    char trace[WF_PATH_SIZE], graph[WF_PATH_SIZE], dump[WF_PATH_SIZE]; /* empty for none */
} wf_options;

/* The table's defaults, overridden by $WEFT_OPTIONS, then by `text`, which may be NULL. */
bool wf_options_for_context(wf_options *options, const char *text, wf_failure *failure);

/* Overrides `options` by `text`, refusing the keys that only a context takes. */
bool wf_options_for_solver(wf_options *options, const char *text, wf_failure *failure);

/* Equal for options under which ranks take the same steps. */
int64_t wf_options_fingerprint(const wf_options *options);

/* Whether a solver that was set up with the one needs no new set-up for the other. */
bool wf_options_share_set_up(const wf_options *a, const wf_options *b);

/* Writes a solver's option in the form that would set it. False if there is no such key. */
bool wf_options_spell(const wf_options *options, const char *key, char value[WEFT_WORD_SIZE]);

/* Calls `visit` for each option that affects a solve's result and is not at its default. */
void wf_options_list_changes(const wf_options *options,
                             void (*visit)(void *data, const char *key, const char *value),
                             void *data);

/* Whether a choice is `word`. */
bool wf_chose(const char *choice, const char *word);
