/* The options of a context or a solver, parsed from "key=value" words. */
#pragma once

#include "failure.h"

/* A choice points into the table, at one of its words. A count of 0 stands for "auto". */
typedef struct {
    const char *ksp, *pc;
    double rtol, atol;
    int64_t max_it, restart;
    const char *ordering, *precision, *executor;
    const char *device;
    int64_t workers, gpus;
} wf_options;

/* The table's defaults, overridden by $WEFT_OPTIONS, then by `text`, which may be NULL. */
bool wf_options_for_context(wf_options *options, const char *text, wf_failure *failure);

/* Overrides `options` by `text`, refusing the keys that only a context takes. */
bool wf_options_for_solver(wf_options *options, const char *text, wf_failure *failure);

/* Whether a choice is `word`. */
bool wf_chose(const char *choice, const char *word);
