/* What a solver has set up, and how that follows new values. */
#include "solver.h"

#include "queue.h"

static void drop_attempt(weft_solver *solver)
{
    wf_attempt_destroy(solver->attempt);
    solver->attempt = NULL;
}

static void drop_preconditioner(wf_preconditioner **pc)
{
    wf_preconditioner_destroy(*pc);
    *pc = NULL;
}

static wf_preconditioner *make_preconditioner(weft_solver *solver, weft_type type)
{
    const wf_options *options = &solver->options;
    if (wf_solver_has_only_a_matrix(solver))
        return wf_preconditioner_create(solver->working.matrix, solver->partition.row, options,
                                        options->pc, type);
    return wf_given_pc_create(&solver->a, &solver->origin, options, type);
}

static bool is_ruled_out(const weft_solver *solver, wf_recipe recipe)
{
    return (recipe.is_mixed && solver->avoids_float) ||
           (recipe.needs_symmetry &&
            (!solver->symmetry.a || (solver->pc && solver->pc->is_unsymmetric)));
}

bool wf_solver_prepare(weft_solver *solver, int index)
{
    const wf_recipe recipe = solver->recipes[index];
    const weft_type type = recipe.is_mixed ? wf_single_of(solver->a.type) : solver->a.type;
    if (is_ruled_out(solver, recipe))
        return false;
    if (solver->attempt && solver->attempt_recipe == index)
        return true;
    drop_attempt(solver);
    if (!solver->pc || solver->pc->type != type) {
        drop_preconditioner(&solver->pc);
        drop_preconditioner(&solver->exact_pc);
        solver->pc = make_preconditioner(solver, type);
        solver->avoids_float |= recipe.is_mixed && !solver->pc;
    }
    if (solver->pc && !is_ruled_out(solver, recipe))
        solver->attempt = wf_attempt_create(&solver->working, solver->pc, recipe);
    solver->attempt_recipe = index;
    return solver->attempt;
}

/* The last recipe can always be had. */
static void prepare_first(weft_solver *solver)
{
    while (!wf_solver_prepare(solver, solver->first_recipe) && !wf_failed(solver->a.context))
        solver->first_recipe++;
}

void wf_solver_forget(weft_solver *solver)
{
    wf_enter(solver->a.context);
    drop_attempt(solver);
    drop_preconditioner(&solver->pc);
    drop_preconditioner(&solver->exact_pc);
    wf_leave(solver->a.context);
    solver->first_recipe = 0;
    solver->avoids_float = false;
    solver->version = -1;
}

static int64_t version_of(weft_matrix *matrix)
{
    if (!matrix)
        return 0;
    wf_matrix_measure(matrix);
    return matrix->version;
}

/* Collective. It also measures the matrices, and so refuses one that is not finite. */
static int64_t find_version(const weft_solver *solver)
{
    const wf_pc_origin *origin = &solver->origin;
    int64_t version = version_of(solver->a.matrix);
    version += version_of(origin->inverse);
    version += version_of(origin->source);
    version += wf_user_operator_update(solver->a.user);
    return version + wf_user_operator_update(origin->user);
}

void wf_solver_start(weft_solver *solver)
{
    solver->version = find_version(solver);
    wf_problem_gauge(&solver->a, solver->residual, solver->best, solver->measure);
    wf_choose_recipes(solver);
    prepare_first(solver);
    wf_wait(solver->a.context);
}

static bool refresh_preconditioner(const weft_solver *solver, wf_preconditioner *pc)
{
    return wf_solver_has_only_a_matrix(solver) ? wf_preconditioner_refresh(pc)
                                               : wf_given_pc_refresh(pc);
}

static void refresh(weft_solver *solver, int64_t version)
{
    weft_context *context = solver->a.context;
    const double began = wf_seconds();
    if (solver->partition.matrix) {
        wf_record_shuffle(context->now, solver->partition.values, solver->a.matrix->value,
                          solver->partition.matrix->value);
        wf_matrix_values_changed(solver->partition.matrix);
    }
    wf_problem_gauge(&solver->a, solver->residual, solver->best, solver->measure);
    if (solver->exact_pc && !refresh_preconditioner(solver, solver->exact_pc))
        drop_preconditioner(&solver->exact_pc);
    if (solver->pc && !refresh_preconditioner(solver, solver->pc)) {
        drop_attempt(solver);
        drop_preconditioner(&solver->pc);
    }
    if (solver->attempt && !wf_attempt_refresh(solver->attempt))
        drop_attempt(solver);
    wf_check_symmetry(solver);
    solver->version = version;
    prepare_first(solver);
    wf_wait(context);
    solver->setup_seconds = wf_seconds() - began;
}

void wf_solver_update(weft_solver *solver)
{
    solver->is_untouched = !wf_agree(solver->a.context);
    if (solver->is_untouched)
        return;
    const int64_t version = find_version(solver);
    if (solver->version != version)
        refresh(solver, version);
    else if (!solver->attempt)
        prepare_first(solver);
}

wf_run_outcome wf_solver_run(weft_solver *solver, wf_run_request request, wf_array *x)
{
    if (!solver->partition.matrix)
        return wf_attempt_run(solver->attempt, request, solver->residual, x);
    wf_graph *now = solver->a.context->now;
    const wf_variant variant = wf_variant_of(solver->a.type);
    wf_record_shuffle(now, solver->partition.in, solver->residual, solver->moved[0]);
    WF_RECORD(now, fill, variant, &solver->working.rows->count, .y = solver->moved[1]);
    const wf_run_outcome outcome =
        wf_attempt_run(solver->attempt, request, solver->moved[0], solver->moved[1]);
    wf_record_shuffle(now, solver->partition.out, solver->moved[1], solver->residual);
    WF_RECORD(now, correct, variant, &solver->a.rows->count, .u = solver->residual, .x = x);
    return outcome;
}

bool wf_solver_enter(weft_solver *solver, const char *call)
{
    weft_context *context = solver->a.context;
    wf_enter(context);
    const char *fault = NULL;
    if (solver->is_busy)
        fault = "the solver's own callback cannot use it";
    else if (wf_is_recording(context))
        fault = "a graph cannot hold this call; make it in a callback";
    else if (wf_is_in_job() && !wf_solver_has_only_a_matrix(solver))
        fault = "a solver with a given operator or preconditioner takes only blocking calls";
    if (fault) {
        wf_leave(context);
        (void)wf_refuse("%s: %s", call, fault);
        return false;
    }
    solver->is_busy = true;
    return true;
}

weft_status wf_solver_finish(weft_solver *solver)
{
    solver->is_busy = false;
    solver->in_use[0] = solver->in_use[1] = NULL;
    const weft_status status = wf_finish_together(solver->a.context);
    if (status != WEFT_OK && !solver->is_untouched)
        wf_solver_forget(solver);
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

weft_status weft_solver_refresh(weft_solver *solver)
{
    if (!solver)
        return wf_refuse("weft_solver_refresh: solver is NULL");
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    refresh(solver, find_version(solver));
    return wf_solver_finish(solver);
}

/* Float factors would make the caller's own method stall at float's precision. */
static void precondition(weft_solver *solver, const wf_array *r, wf_array *z)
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

weft_status weft_solver_precondition(weft_solver *solver, weft_vector *r, weft_vector *z)
{
    if (!solver)
        return wf_refuse("weft_solver_precondition: solver is NULL");
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    weft_context *context = solver->a.context;
    if (r && r == z)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "r and z are the same vector");
    const wf_array *from = wf_solver_adopt(solver, 0, r, "r");
    wf_array *to = wf_solver_adopt(solver, 1, z, "z");
    wf_solver_update(solver);
    if (!wf_failed(context))
        precondition(solver, from, to);
    return wf_solver_finish(solver);
}
