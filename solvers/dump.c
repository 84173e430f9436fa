#include "dump.h"

#include "output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { NAME_SIZE = WF_PATH_SIZE + 64, FOLDER_MODE = 0777 };

static bool name_in(char *path, const weft_context *context, int64_t number, const char *file)
{
    return snprintf(path, NAME_SIZE, "%s/solve-%lld/%s", context->options.dump, (long long)number,
                    file) < NAME_SIZE;
}

/* Makes the first folder that is free, so that no solver or process overwrites another's. */
static int64_t claim_folder(weft_context *context, int64_t number)
{
    char path[NAME_SIZE];
    (void)mkdir(context->options.dump, FOLDER_MODE);
    for (; name_in(path, context, number, "") && mkdir(path, FOLDER_MODE) != 0; number++)
        if (errno != EEXIST)
            return wf_fail(&context->failure,
                           errno == ENOSPC || errno == EDQUOT ? WEFT_SYSTEM_FAILURE : WEFT_BAD_FILE,
                           "option dump: cannot make %s: %s", path, strerror(errno));
    return number;
}

static void print_option(void *file, const char *key, const char *value)
{
    (void)fprintf(file, " --%s %s", key, value);
}

static void print_script(FILE *file, const void *argument)
{
    static const char *const types[] = {[WEFT_DOUBLE] = "double",
                                        [WEFT_FLOAT] = "float",
                                        [WEFT_COMPLEX_DOUBLE] = "complex-double",
                                        [WEFT_COMPLEX_FLOAT] = "complex-float"};
    const weft_solver *solver = argument;
    const weft_context *context = solver->a.context;
    const struct {
        bool was_used;
        const char *what;
    } lacks[] = {{!wf_solver_has_only_a_matrix(solver), "preconditioner, or its matrix"},
                 {solver->null_space.count > 0, "null space"},
                 {solver->a.matrix->modes > 0, "near-null vectors or coordinates"},
                 {solver->watchers.test != NULL, "convergence test"}};
    (void)fprintf(file,
                  "# Solved by Weft %s on the %s, with %d rank(s) and %d lane(s) on the first.\n",
                  weft_version(), context->on_gpu ? "GPU" : "CPU", context->ranks, context->lanes);
    for (size_t i = 0; i < sizeof lacks / sizeof *lacks; i++)
        if (lacks[i].was_used)
            (void)fprintf(file, "echo 'This replay lacks the application'\\''s %s.' >&2\n",
                          lacks[i].what);
    (void)fprintf(
        file,
        "here=$(dirname \"$0\")\n"
        "exec weft solve \"$here/A.petsc\" --rhs \"$here/b.petsc\" --x0 \"$here/x0.petsc\" "
        "--type %s",
        types[solver->a.type]);
    wf_options_list_changes(&solver->options, print_option, file);
    (void)fputs(" \"$@\"\n", file);
}

static weft_vector *copy_of(const wf_problem *a, const wf_array *values)
{
    weft_vector *copy = wf_vector_create(a->context, a->type, a->rows);
    if (copy && values)
        wf_problem_copy(a, values, copy->values);
    return copy;
}

/* The script comes last, so a folder that has one is complete. */
static void write_system(weft_solver *solver, const wf_array *b_values, weft_vector *guess)
{
    weft_context *context = solver->a.context;
    wf_failure *failure = &context->failure;
    weft_vector *b = copy_of(&solver->a, b_values);
    const bool claims = wf_agree(context) && context->rank == 0;
    const int64_t number =
        wf_ranks_max(context, claims ? claim_folder(context, solver->last_dump + 1) : 0);
    char path[NAME_SIZE];
    if (wf_agree(context) && name_in(path, context, number, "A.petsc") &&
        wf_pass_on(weft_matrix_write(solver->a.matrix, path), failure) &&
        name_in(path, context, number, "b.petsc") &&
        wf_pass_on(weft_vector_write(b, path), failure) &&
        name_in(path, context, number, "x0.petsc") &&
        wf_pass_on(weft_vector_write(guess, path), failure) &&
        name_in(path, context, number, "replay.sh") && context->rank == 0) {
        wf_output_print(path, failure, print_script, solver);
        solver->last_dump = number;
    }
    weft_vector_destroy(b);
    wf_agree(context);
}

weft_vector *wf_dump_begin(weft_solver *solver, const wf_array *b, const wf_array *x)
{
    const wf_options *options = &solver->options;
    if (!*options->dump || !solver->a.matrix || solver->a.context->profile ||
        !wf_agree(solver->a.context))
        return NULL;
    weft_vector *guess = copy_of(&solver->a, wf_chose(options->guess, "zero") ? NULL : x);
    if (wf_chose(options->dump_solves, "failed")) {
        wf_agree(solver->a.context);
        return guess;
    }
    write_system(solver, b, guess);
    weft_vector_destroy(guess);
    return NULL;
}

void wf_dump_end(weft_solver *solver, const wf_array *b, weft_vector *guess,
                 const weft_result *result)
{
    if (guess && wf_agree(solver->a.context) && !result->converged)
        write_system(solver, b, guess);
    weft_vector_destroy(guess);
}
