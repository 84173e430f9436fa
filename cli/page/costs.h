/* Where a solve's time went, measured after it so as not to slow it. */
#pragma once

#include "outcome.h"
#include "progress.h"

#include <weft/weft_inspect.h>

typedef struct {
    double phase_seconds[PHASE_COUNT];
    bool is_measured; /* the rest, which an interrupt leaves no time for */
    weft_result rerun;
    weft_profile profile; /* of that */
    int64_t product_bytes;
    double product_seconds, memory_bandwidth; /* the second is NaN if there was no room */
} cli_costs;

/* Collective. It spoils x, the solver's monitor and its max-it. */
bool costs_measure(const cli_outcome *outcome, cli_costs *costs);
