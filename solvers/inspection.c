/* The public calls that show a solver's choices and costs. */
#include "solver.h"

#include "trace.h"

#include <weft/weft_inspect.h>

#include <stdio.h>
#include <string.h>

/* A choice points into a list of words, and a rung may leave Jacobi open. */
static const char *pc_of(const weft_solver *solver, int rung)
{
    const char *choice = solver->ladder.rungs[rung].pc;
    if (wf_chose(choice, "diagonal"))
        return solver->ladder.has_zero_diagonal ? "none" : "jacobi";
    return wf_preconditioner_name(choice);
}

static void append(char *list, size_t size, const char *word)
{
    const size_t used = strlen(list);
    (void)snprintf(list + used, size - used, "%s%s", used ? ", " : "", word);
}

static void describe(const weft_solver *solver, weft_preview *preview)
{
    *preview = (weft_preview){.pc = pc_of(solver, 0), .is_mixed = solver->recipes[0].is_mixed};
    for (int k = 0; k < solver->recipe_count; k++)
        if (solver->recipes[k].rung == 0 && !solver->recipes[k].is_mixed)
            append(preview->ksp, sizeof preview->ksp, solver->recipes[k].method->name);
    for (int rung = 1; rung < solver->ladder.count; rung++)
        if (strcmp(pc_of(solver, rung), pc_of(solver, rung - 1)) != 0)
            append(preview->fallbacks, sizeof preview->fallbacks, pc_of(solver, rung));
    (void)snprintf(preview->reasons, sizeof preview->reasons, "%.*s",
                   (int)sizeof preview->reasons - 1, solver->account.text);
}

weft_status weft_solver_preview(weft_matrix *matrix, const char *options, weft_preview *preview)
{
    if (!matrix || !preview)
        return wf_refuse("%s: %s is NULL", __func__, matrix ? "preview" : "matrix");
    weft_solver *solver = NULL;
    const weft_status status = wf_solver_create_undecided(matrix, options, &solver);
    if (status != WEFT_OK)
        return status;
    weft_context *context = matrix->context;
    wf_enter(context);
    wf_solver_decide(solver);
    if (wf_agree(context))
        describe(solver, preview);
    weft_solver_destroy(solver);
    return wf_finish_together(context);
}

weft_status weft_solver_get_option(weft_solver *solver, const char *key, char value[WEFT_WORD_SIZE])
{
    if (!solver || !key || !value)
        return wf_refuse("%s: %s is NULL", __func__, !solver ? "solver" : key ? "value" : "key");
    wf_enter(solver->a.context);
    if (!wf_options_spell(&solver->options, key, value))
        wf_fail(&solver->a.context->failure, WEFT_BAD_ARGUMENT, "a solver has no option '%.80s'",
                key);
    return wf_finish(solver->a.context);
}

weft_status weft_solver_profile(weft_solver *solver, weft_vector *b, weft_vector *x,
                                weft_result *result, weft_profile *profile)
{
    if (!solver || !profile)
        return wf_refuse("%s: %s is NULL", __func__, solver ? "profile" : "solver");
    profile->count = 0;
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    weft_context *context = solver->a.context;
    const bool is_open = wf_profile_open(context);
    solver->is_untouched = true;
    weft_status status = wf_solver_finish(solver);
    if (status == WEFT_OK)
        status = weft_solver_solve(solver, b, x, result);
    wf_enter(context);
    if (is_open)
        wf_profile_close(context, profile);
    wf_leave(context);
    return status;
}
