/* What a solver has set up, and its use. */
#include "solver.h"

#include "queue.h"

#include <string.h>

static void drop_attempts(weft_solver *solver)
{
    wf_attempt_destroy(solver->attempt);
    wf_attempt_destroy(solver->other_attempt);
    solver->attempt = solver->other_attempt = NULL;
}

void wf_solver_drop_preconditioner(weft_solver *solver)
{
    drop_attempts(solver);
    wf_preconditioner_destroy(solver->pc);
    wf_preconditioner_destroy(solver->exact_pc);
    solver->pc = solver->exact_pc = NULL;
    solver->is_outdated = false;
}

static wf_preconditioner *make_preconditioner(weft_solver *solver, weft_type type)
{
    const wf_options *options = &solver->pc_options;
    if (wf_solver_has_only_a_matrix(solver))
        return wf_preconditioner_create(solver->working.matrix, solver->partition.row, options,
                                        options->pc, type);
    return wf_given_pc_create(&solver->a, &solver->origin, options, type);
}

static bool is_ruled_out(const weft_solver *solver, wf_recipe recipe)
{
    const bool has_unsymmetric_pc =
        solver->pc && solver->pc_rung == recipe.rung && solver->pc->is_unsymmetric;
    return solver->lacks_rung[recipe.rung] || (recipe.is_mixed && solver->avoids_float) ||
           (recipe.needs_symmetry && (!solver->symmetry.a || has_unsymmetric_pc));
}

static void set_up_recipe(weft_solver *solver, int index)
{
    const wf_recipe recipe = solver->recipes[index];
    const weft_type type = recipe.is_mixed ? wf_single_of(solver->a.type) : solver->a.type;
    if (solver->attempt_recipe != index)
        drop_attempts(solver);
    if (!solver->pc || solver->pc->type != type || solver->pc_rung != recipe.rung) {
        wf_solver_drop_preconditioner(solver);
        solver->pc_rung = recipe.rung;
        solver->pc_options = wf_rung_options(&solver->ladder.rungs[recipe.rung], &solver->options);
        solver->pc = make_preconditioner(solver, type);
        solver->pc_record = (wf_pc_record){.first_version = solver->version.of_pc,
                                           .version = solver->version.of_pc,
                                           .news = WEFT_REBUILT};
        solver->avoids_float |= recipe.is_mixed && !solver->pc && !wf_failed(solver->a.context);
    }
    if (solver->pc && !is_ruled_out(solver, recipe))
        solver->attempt =
            wf_attempt_create(&solver->working, solver->pc, recipe, solver->is_outdated);
    solver->attempt_recipe = index;
}

static void pass_over(weft_solver *solver, int rung, weft_status why)
{
    wf_account *account = &solver->account;
    const bool precedes_runs = strlen(account->text) == account->lasting;
    wf_solver_drop_preconditioner(solver);
    solver->lacks_rung[rung] = true;
    solver->doubts_ladder |= why != WEFT_OUT_OF_MEMORY;
    for (int k = rung + 1; k < solver->ladder.count && why != WEFT_OUT_OF_MEMORY; k++)
        solver->lacks_rung[k] |=
            wf_rung_shares_failure(&solver->ladder.rungs[rung], &solver->ladder.rungs[k]);
    wf_account_add(account, "%s %s", solver->ladder.rungs[rung].pc,
                   why == WEFT_OUT_OF_MEMORY ? "does not fit in memory" : "cannot be made for it");
    if (precedes_runs)
        account->lasting = strlen(account->text);
}

bool wf_solver_prepare(weft_solver *solver, int index)
{
    weft_context *context = solver->a.context;
    const wf_recipe recipe = solver->recipes[index];
    if (is_ruled_out(solver, recipe))
        return false;
    if (solver->attempt && solver->attempt_recipe == index)
        return true;
    const bool may_fail = solver->ladder.rungs[recipe.rung].is_tentative && wf_agree(context);
    set_up_recipe(solver, index);
    weft_status why;
    if (may_fail && wf_forgive(context, &why))
        pass_over(solver, recipe.rung, why);
    return solver->attempt;
}

/* One of the recipes can always be had. */
void wf_solver_prepare_first(weft_solver *solver)
{
    while (!wf_solver_prepare(solver, solver->first_recipe) && !wf_failed(solver->a.context))
        solver->first_recipe = (solver->first_recipe + 1) % solver->recipe_count;
}

void wf_solver_refresh_attempt(weft_solver *solver)
{
    const bool is_outdated = solver->pc && solver->pc->kind->multiply && wf_solver_is_stale(solver);
    if (is_outdated != solver->is_outdated) {
        wf_attempt *other = solver->other_attempt;
        solver->other_attempt = solver->attempt;
        solver->attempt = other;
        solver->is_outdated = is_outdated;
    }
    if (solver->attempt && !wf_attempt_refresh(solver->attempt)) {
        wf_attempt_destroy(solver->attempt);
        solver->attempt = NULL;
    }
}

void wf_solver_forget(weft_solver *solver)
{
    wf_enter(solver->a.context);
    wf_solver_drop_preconditioner(solver);
    wf_leave(solver->a.context);
    solver->first_recipe = 0;
    solver->avoids_float = solver->doubts_ladder = solver->seems_indefinite = false;
    memset(solver->lacks_rung, 0, sizeof solver->lacks_rung);
    solver->version.all = -1;
}

wf_run_outcome wf_solver_run(weft_solver *solver, wf_run_request request, wf_array *x)
{
    if (!solver->partition.matrix)
        return wf_attempt_run(solver->attempt, request, solver->residual, x);
    wf_graph *now = solver->a.context->now;
    wf_record_shuffle(now, solver->partition.in, solver->residual, solver->moved[0]);
    wf_problem_fill(&solver->working, 0, solver->moved[1]);
    const wf_run_outcome outcome =
        wf_attempt_run(solver->attempt, request, solver->moved[0], solver->moved[1]);
    wf_record_shuffle(now, solver->partition.out, solver->moved[1], solver->residual);
    wf_problem_combine(&solver->a, (wf_number){1, 0}, solver->residual, 1, x);
    return outcome;
}

void wf_solver_glance(weft_solver *solver, const wf_array *x, wf_array *iterate)
{
    if (!solver->partition.matrix) {
        wf_problem_copy(&solver->a, x, iterate);
        wf_attempt_glance(solver->attempt, iterate);
        return;
    }
    wf_problem_fill(&solver->working, 0, solver->moved[0]);
    wf_attempt_glance(solver->attempt, solver->moved[0]);
    wf_record_shuffle(solver->a.context->now, solver->partition.out, solver->moved[0], iterate);
    wf_problem_combine(&solver->a, (wf_number){1, 0}, x, 1, iterate);
}

double wf_solver_norm(const weft_solver *solver, const wf_array *vector)
{
    const wf_problem *a = &solver->a;
    return wf_measure_of(a->context, a->type, &a->rows->count, vector, NULL, 0, solver->measure)
        .norm;
}

bool wf_solver_enter(weft_solver *solver, const char *call)
{
    if (!solver) {
        (void)wf_refuse("%s: solver is NULL", call);
        return false;
    }
    weft_context *context = solver->a.context;
    wf_enter(context);
    const char *fault = NULL;
    if (solver->is_busy)
        fault = "the solver's own callback cannot use it";
    else if (wf_is_recording(context))
        fault = "a graph cannot hold this call; make it in a callback";
    else if (wf_is_in_job() && !wf_solver_has_only_a_matrix(solver))
        fault = "a solver with a given operator or preconditioner takes only blocking calls";
    else if (wf_is_in_job() && (solver->watchers.is_monitored || solver->watchers.test))
        fault = "a solver with a monitor or a convergence test takes only blocking calls";
    if (fault) {
        wf_leave(context);
        (void)wf_refuse("%s: %s", call, fault);
        return false;
    }
    solver->is_busy = true;
    return true;
}

/* A failed call may have left the choices half made, and the ranks at different places. */
static void start_over(weft_solver *solver)
{
    wf_enter(solver->a.context);
    wf_solver_forget(solver);
    wf_history_destroy(&solver->history);
    wf_leave(solver->a.context);
    solver->needs_set_up = true;
}

weft_status wf_solver_finish(weft_solver *solver)
{
    solver->is_busy = false;
    solver->in_use[0] = solver->in_use[1] = NULL;
    const weft_status status = wf_finish_together(solver->a.context);
    if (status != WEFT_OK && !solver->is_untouched)
        start_over(solver);
    solver->is_untouched = false;
    return status;
}

wf_array *wf_solver_adopt(weft_solver *solver, int which, weft_vector *vector, const char *name)
{
    const wf_problem *a = &solver->a;
    if (wf_user_operator_uses(a->user, vector) ||
        wf_user_operator_uses(solver->origin.user, vector))
        wf_fail(&a->context->failure, WEFT_BAD_ARGUMENT,
                "vector %s is one that the solver's graph works on", name);
    solver->in_use[which] = vector;
    return wf_vector_adopt(vector, name, a->context, a->type, a->rows);
}

/* Float factors would make the caller's own method stall at float's precision. */
void wf_solver_precondition(weft_solver *solver, const wf_array *r, wf_array *z)
{
    wf_graph *graph = solver->a.context->direct;
    const bool is_exact = solver->pc->type == solver->a.type;
    if (!is_exact && !solver->exact_pc)
        solver->exact_pc = make_preconditioner(solver, solver->a.type);
    const wf_preconditioner *pc = is_exact ? solver->pc : solver->exact_pc;
    if (!pc)
        return;
    if (solver->partition.matrix) {
        wf_record_shuffle(graph, solver->partition.in, r, solver->moved[0]);
        pc->kind->apply(pc, graph, pc->factor, solver->moved[0], solver->moved[1]);
        wf_record_shuffle(graph, solver->partition.out, solver->moved[1], z);
    } else {
        pc->kind->apply(pc, graph, pc->factor, r, z);
    }
}
