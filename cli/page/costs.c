#include "costs.h"

#include "bandwidth.h"
#include "interrupt.h"
#include "ranks.h"
#include "status.h"
#include "timing.h"

#include <stdio.h>

enum { MOST_PROFILED_ITERATIONS = 200 };

/* From zero, since the first guess may have been the answer. */
static bool profile_rerun(const cli_outcome *outcome, cli_costs *costs)
{
    const char *name = outcome->problem->matrix.name;
    char options[64];
    (void)snprintf(options, sizeof options, "guess=zero max-it=%d", MOST_PROFILED_ITERATIONS);
    return succeeded(weft_solver_set_monitor(outcome->solver, NULL, NULL), name) &&
           succeeded(weft_solver_set_options(outcome->solver, options), name) &&
           succeeded(weft_solver_profile(outcome->solver, outcome->b, outcome->x, &costs->rerun,
                                         &costs->profile),
                     name);
}

bool costs_measure(const cli_outcome *outcome, cli_costs *costs)
{
    const cli_problem *problem = outcome->problem;
    const timed_operands product = {.context = problem->context,
                                    .name = problem->matrix.name,
                                    .matrix = outcome->matrix,
                                    .in = outcome->b,
                                    .out = outcome->x};
    *costs = (cli_costs){.is_measured = !ranks_any(interrupt_has_come())};
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        costs->phase_seconds[phase] = progress_seconds((cli_phase)phase);
    ranks_reduce(RANKS_MAX, costs->phase_seconds, PHASE_COUNT);
    return !costs->is_measured ||
           (profile_rerun(outcome, costs) && time_product(&product, &costs->product_seconds) &&
            succeeded(weft_matrix_get_product_bytes(outcome->matrix, &costs->product_bytes),
                      product.name) &&
            measure_memory_bandwidth(problem->context, &costs->memory_bandwidth));
}
