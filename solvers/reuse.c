/* How a solver follows new values: its product always does, and its preconditioner on request. */
#include "solver.h"

#include <string.h>

static int64_t version_of(weft_matrix *matrix)
{
    if (!matrix)
        return 0;
    wf_matrix_measure(matrix);
    return matrix->version;
}

static bool is_given_whole(const weft_solver *solver)
{
    return solver->origin.inverse || solver->origin.user;
}

/* Collective. It also measures the matrices, and so refuses one that is not finite. */
static wf_versions find_versions(const weft_solver *solver)
{
    const wf_pc_origin *origin = &solver->origin;
    int64_t of_a = version_of(solver->a.matrix);
    int64_t of_origin = version_of(origin->inverse);
    of_origin += version_of(origin->source);
    of_a += wf_user_operator_update(solver->a.user);
    of_origin += wf_user_operator_update(origin->user);
    return (wf_versions){of_a + of_origin, wf_solver_has_only_a_matrix(solver) ? of_a : of_origin};
}

void wf_solver_decide(weft_solver *solver)
{
    solver->version = find_versions(solver);
    solver->ladder_version = solver->version.of_pc;
    wf_problem_gauge(&solver->a, solver->residual, solver->best, solver->measure);
    wf_choose_recipes(solver);
}

void wf_solver_start(weft_solver *solver)
{
    wf_solver_decide(solver);
    wf_solver_prepare_first(solver);
    if (solver->ladder.count > 1 && solver->pc) { /* for one who only preconditions */
        wf_account_add(&solver->account, "%s comes first", solver->pc->name);
        solver->account.lasting = strlen(solver->account.text);
    }
    wf_wait(solver->a.context);
}

bool wf_solver_is_stale(const weft_solver *solver)
{
    return solver->pc_record.version != solver->version.of_pc;
}

static bool can_stay(const weft_solver *solver, const wf_preconditioner *pc)
{
    return !pc || (wf_solver_has_only_a_matrix(solver) ? wf_preconditioner_can_stay(pc)
                                                       : wf_given_pc_can_stay(pc));
}

/* What the caller gave as M^-1 is the caller's to keep. */
static bool can_keep(const weft_solver *solver)
{
    return !(is_given_whole(solver) && wf_solver_is_stale(solver)) &&
           can_stay(solver, solver->pc) && can_stay(solver, solver->exact_pc);
}

static bool refresh(const weft_solver *solver, wf_preconditioner *pc)
{
    return !pc || (wf_solver_has_only_a_matrix(solver) ? wf_preconditioner_refresh(pc)
                                                       : wf_given_pc_refresh(pc));
}

void wf_solver_refresh_preconditioner(weft_solver *solver)
{
    wf_pc_record *record = &solver->pc_record;
    if (!refresh(solver, solver->exact_pc)) {
        wf_preconditioner_destroy(solver->exact_pc);
        solver->exact_pc = NULL;
    }
    if (!refresh(solver, solver->pc))
        wf_solver_drop_preconditioner(solver);
    record->version = solver->version.of_pc;
    record->news = record->news == WEFT_KEPT ? WEFT_REFRESHED : record->news;
    wf_solver_refresh_attempt(solver);
}

static void rebuild(weft_solver *solver)
{
    wf_solver_forget(solver);
    wf_solver_start(solver);
}

/* The test of symmetry goes first, so that a preconditioner which asks finds its answer. */
static void adapt(weft_solver *solver, weft_reuse reuse)
{
    const bool was_hermitian = solver->symmetry.a;
    wf_problem_gauge(&solver->a, solver->residual, solver->best, solver->measure);
    solver->account.text[solver->account.lasting] = 0;
    if (!wf_check_symmetry(solver) && was_hermitian) {
        if (solver->ladder.count > 1) {
            rebuild(solver); /* as the ladder was for Hermitian values */
            return;
        }
        wf_begin_account(solver);
    }
    if (reuse == WEFT_KEPT && can_keep(solver))
        wf_solver_refresh_attempt(solver);
    else
        wf_solver_refresh_preconditioner(solver);
    wf_solver_prepare_first(solver);
    wf_wait(solver->a.context);
}

static void follow(weft_solver *solver, wf_versions version, weft_reuse reuse)
{
    weft_context *context = solver->a.context;
    const double began = wf_seconds();
    if (solver->partition.matrix && version.all != solver->version.all) {
        wf_record_shuffle(context->now, solver->partition.values, solver->a.matrix->value,
                          solver->partition.matrix->value);
        wf_matrix_values_changed(solver->partition.matrix);
    }
    solver->version = version;
    if (reuse == WEFT_REBUILT)
        rebuild(solver);
    else
        adapt(solver, reuse);
    solver->setup_seconds = wf_seconds() - began;
}

/* A rebuild from the same values would gain nothing. */
static bool has_aged(const weft_solver *solver, wf_versions version)
{
    const wf_pc_record *record = &solver->pc_record;
    const double growth = solver->options.rebuild_growth;
    return growth > 0 && version.of_pc != record->first_version &&
           (double)record->last_iterations > growth * (double)record->first_iterations;
}

/* `auto` chooses again if the values that it saw were never used, as placeholders are not, or if
 * its choice has failed since. */
static bool outgrows_ladder(const weft_solver *solver, wf_versions version)
{
    return solver->ladder.count > 1 && version.of_pc != solver->version.of_pc &&
           (solver->doubts_ladder || !solver->was_used);
}

/* A caller's own method preconditions many times in one solve, so only new values count for it. */
static weft_reuse choose_reuse(const weft_solver *solver, wf_versions version, wf_purpose purpose)
{
    const char *choice = solver->options.reuse;
    const weft_reuse asked = wf_chose(choice, "keep")      ? WEFT_KEPT
                             : wf_chose(choice, "rebuild") ? WEFT_REBUILT
                                                           : WEFT_REFRESHED;
    if (purpose == WF_TO_REFRESH)
        return WEFT_REFRESHED;
    if (purpose == WF_TO_SOLVE && has_aged(solver, version))
        return WEFT_REBUILT;
    const bool is_due =
        purpose == WF_TO_SOLVE && !wf_chose(choice, "auto") && solver->pc_record.news < asked;
    return is_due || version.of_pc != solver->pc_record.version ? asked : WEFT_KEPT;
}

void wf_solver_update(weft_solver *solver, wf_purpose purpose)
{
    solver->is_untouched = !wf_agree(solver->a.context);
    if (solver->is_untouched)
        return;
    if (solver->needs_set_up)
        wf_solver_set_up(solver);
    const wf_versions version = find_versions(solver);
    weft_reuse reuse = choose_reuse(solver, version, purpose);
    if (reuse == WEFT_REFRESHED && outgrows_ladder(solver, version))
        reuse = WEFT_REBUILT;
    solver->was_used = true;
    if (reuse != WEFT_KEPT || version.all != solver->version.all)
        follow(solver, version, reuse);
    else /* a solve that failed has left its last recipe */
        wf_solver_prepare_first(solver);
}

/* Jacobi seldom stalls, so nothing else would make `auto` choose again as a time step grows. */
static bool has_outgrown_jacobi(const weft_solver *solver)
{
    enum { LEAST_GROWTH = 2, MOST_EASY_ITERATIONS = 100 };
    const wf_pc_record *record = &solver->pc_record;
    return wf_ladder_counts_on_jacobi(&solver->ladder) && solver->pc_rung == 0 &&
           record->last_iterations > MOST_EASY_ITERATIONS &&
           record->last_iterations > LEAST_GROWTH * record->first_iterations;
}

void wf_solver_note_solve(weft_solver *solver, int first_rung, weft_result *result)
{
    wf_pc_record *record = &solver->pc_record;
    result->reuse = record->news;
    record->news = WEFT_KEPT;
    record->last_iterations = result->iterations;
    if (record->first_iterations == 0)
        record->first_iterations = result->iterations;
    if (solver->ladder_version != solver->version.of_pc)
        solver->doubts_ladder |= solver->pc_rung != first_rung || has_outgrown_jacobi(solver);
}

weft_status weft_solver_refresh(weft_solver *solver)
{
    if (!wf_solver_enter(solver, __func__))
        return WEFT_BAD_ARGUMENT;
    wf_solver_update(solver, WF_TO_REFRESH);
    return wf_solver_finish(solver);
}
