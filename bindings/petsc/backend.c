#include "backend.h"

#include "context.h"
#include "rows.h"
#include "spaces.h"

#include <petsc/private/pcimpl.h>
#include <weft/weft_inspect.h>

#include <strings.h>

/* ---- Dropping it, and its options ---- */

static PetscErrorCode drop_solver(linear_system *s)
{
    weft_solver_destroy(s->solver);
    s->solver = NULL;
    s->null_space = 0;
    s->keeps_preconditioner = s->is_watched = false;
    s->tolerances[0] = '\0';
    return callbacks_clear(&s->callbacks);
}

PetscErrorCode backend_reset(backend *self)
{
    for (linear_system *s = self->systems; s < self->systems + 2; s++) {
        PetscCall(drop_solver(s));
        PetscCall(mirror_clear(&s->a));
        PetscCall(mirror_clear(&s->p));
    }
    return PETSC_SUCCESS;
}

static PetscErrorCode drop_context(backend *self)
{
    PetscCall(backend_reset(self));
    weft_context_destroy(self->context);
    self->context = NULL;
    return PETSC_SUCCESS;
}

PetscErrorCode backend_clear(backend *self)
{
    PetscCall(drop_context(self));
    return options_clear(&self->options);
}

PetscErrorCode backend_set_from_options(backend *self, PetscObject object,
                                        option_items PetscOptionsObject)
{
    bool have_changed;
    PetscCall(options_read(&self->options, object, PetscOptionsObject, &have_changed));
    return have_changed ? drop_context(self) : PETSC_SUCCESS;
}

/* ---- The solver ---- */

/* A preconditioner of PETSc may be unsymmetric, or may vary. Its methods would not use float. */
static const char *options_for_role(const backend *self)
{
    const bool has_method = options_value(&self->options, "ksp");
    switch (self->role) {
    case PRECONDITIONS:
        return "precision=double";
    case ITERATES_WITH_PC:
        return has_method ? "pc=none" : "pc=none ksp=fgmres";
    case ITERATES_ALONE:
        return "pc=none";
    default:
        return NULL;
    }
}

/* As PCGAMG, Weft reads this only when it sets up. It rules out a new numbering of the rows. */
static PetscErrorCode describe_unknowns(const backend *self, const linear_system *s, Mat p)
{
    const char *partition = options_value(&self->options, "partition");
    weft_matrix *source = s->p.matrix ? s->p.matrix : s->a.matrix;
    if (!source || (partition && strcasecmp(partition, "graph") == 0))
        return PETSC_SUCCESS;
    return give_near_null_space(self->context, p, source);
}

static PetscErrorCode create_solver(backend *self, linear_system *s, Mat a, Mat p)
{
    const bool uses_petsc_pc = self->role == ITERATES_WITH_PC || self->role == ITERATES_ALONE;
    PetscCheck(!uses_petsc_pc || !options_value(&self->options, "pc"), COMM(a),
               PETSC_ERR_ARG_INCOMP, "-weft_pc needs the PC type weft, and the PC has another");
    if (!uses_petsc_pc)
        PetscCall(describe_unknowns(self, s, p));
    weft_operator given = {.matrix = s->a.matrix};
    if (!given.matrix) {
        PetscInt size;
        given = callbacks_operator(&s->callbacks);
        PetscCall(MatGetLocalSize(a, &size, NULL));
        CALL_WEFT(COMM(a), weft_vector_create(self->context, SCALAR_TYPE, size, &given.input));
    }
    weft_status status =
        weft_solver_create_operator(&given, s->p.matrix, options_for_role(self), &s->solver);
    weft_vector_destroy(given.input);
    if (status == WEFT_OK && self->role == ITERATES_WITH_PC) {
        const weft_operator inverse = callbacks_preconditioner(&s->callbacks);
        status = weft_solver_set_preconditioner(s->solver, &inverse);
    }
    if (status != WEFT_OK)
        PetscCall(drop_solver(s));
    PetscCall(callbacks_check(&s->callbacks));
    CALL_WEFT(COMM(a), status);
    char guess[WEFT_WORD_SIZE];
    CALL_WEFT(PETSC_COMM_SELF, weft_solver_get_option(s->solver, "guess", guess));
    s->starts_from_x = strcasecmp(guess, "given") == 0;
    s->role = self->role;
    self->set_ups++;
    return PETSC_SUCCESS;
}

static PetscErrorCode follow_null_space(linear_system *s, Mat a)
{
    MatNullSpace space;
    PetscObjectId id = 0;
    PetscCall((s->callbacks.transposes ? MatGetTransposeNullSpace : MatGetNullSpace)(a, &space));
    if (space)
        PetscCall(PetscObjectGetId((PetscObject)space, &id));
    if (id != s->null_space)
        PetscCall(give_null_space(s->callbacks.context, a, space, s->solver));
    s->null_space = id;
    return PETSC_SUCCESS;
}

static PetscErrorCode follow_reuse(const backend *self, linear_system *s, PC pc)
{
    if (s->keeps_preconditioner == (bool)pc->reusepreconditioner)
        return PETSC_SUCCESS;
    char word[64];
    const char *chosen = pc->reusepreconditioner ? "keep" : options_value(&self->options, "reuse");
    PetscCall(PetscSNPrintf(word, sizeof word, "reuse=%s", chosen ? chosen : "auto"));
    CALL_WEFT(COMM(pc), weft_solver_set_options(s->solver, word));
    s->keeps_preconditioner = pc->reusepreconditioner;
    return PETSC_SUCCESS;
}

/* Weft cannot see that a matrix-free operator has changed, though its scale or symmetry may have.
 */
static PetscErrorCode follow_free_operator(linear_system *s, Mat a, change found)
{
    PetscObjectState state;
    PetscCall(PetscObjectStateGet((PetscObject)a, &state));
    const bool is_stale = !s->a.matrix && !s->p.matrix && state != s->free_state;
    s->free_state = state;
    if (!is_stale || found == NEW_PATTERN)
        return PETSC_SUCCESS;
    const weft_status status = weft_solver_refresh(s->solver);
    PetscCall(callbacks_check(&s->callbacks));
    return check_status(COMM(a), status);
}

/* Chooses the matrices that Weft gets a copy of. Converting pays only for a preconditioner. */
static PetscErrorCode choose_matrices(role part_played, PC pc, Mat *a, Mat *p)
{
    bool can_open, is_source = false;
    PetscCall(PCGetOperators(pc, a, p));
    if (part_played == PRECONDITIONS)
        *a = *p;
    PetscCall(rows_can_open(*a, &can_open));
    if (part_played == PRECONDITIONS || part_played == SOLVES)
        PetscCall(has_entries(*p, &is_source));
    PetscCheck(is_source || part_played != PRECONDITIONS, COMM(pc), PETSC_ERR_SUP,
               "Weft's preconditioners need a matrix that stores its entries");
    const bool is_one = *a == *p;
    *a = can_open || (is_one && is_source) ? *a : NULL;
    *p = is_source && !is_one ? *p : NULL;
    return PETSC_SUCCESS;
}

static PetscErrorCode follow_matrices(backend *self, linear_system *s, PC pc, change *found)
{
    Mat a, p;
    change of_p = UNCHANGED;
    const bool transposes = s->callbacks.transposes;
    PetscCall(choose_matrices(self->role, pc, &a, &p));
    PetscCall(mirror_follow(&s->a, self->context, a, transposes, found));
    if (*found == NEW_PATTERN || (*found == REFUSED && !s->a.matrix) || s->role != self->role)
        PetscCall(drop_solver(s));
    if (*found != REFUSED && !(pc->reusepreconditioner && p && s->p.matrix))
        PetscCall(mirror_follow(&s->p, self->context, p, transposes, &of_p));
    if (of_p == NEW_PATTERN || (of_p == REFUSED && !s->p.matrix))
        PetscCall(drop_solver(s));
    *found = PetscMax(*found, of_p);
    return PETSC_SUCCESS;
}

PetscErrorCode backend_fail(backend *self, PC pc)
{
    PetscCall(PetscStrncpy(self->failure, weft_error_message(), sizeof self->failure));
    PetscCheck(!pc->erroriffailure, COMM(pc), PETSC_ERR_NOT_CONVERGED, "Weft: %s", self->failure);
    return PetscInfo(pc, "Weft: %s\n", self->failure);
}

PetscErrorCode backend_update(backend *self, PC pc, bool transposes, linear_system **ready)
{
    linear_system *s = &self->systems[transposes];
    Mat a, p;
    change found;
    *ready = NULL;
    self->failure[0] = '\0';
    self->last_transposed = transposes;
    if (!self->context)
        PetscCall(context_create(COMM(pc), &self->options, &self->context));
    s->callbacks.context = self->context;
    s->callbacks.pc = pc;
    s->callbacks.transposes = transposes;

    PetscCall(follow_matrices(self, s, pc, &found));
    if (found == REFUSED)
        return backend_fail(self, pc);
    PetscCall(PCGetOperators(pc, &a, &p));
    if (!s->solver) {
        PetscCall(create_solver(self, s, a, p));
        found = NEW_PATTERN;
    }
    self->refreshes += found == NEW_VALUES;
    PetscCall(follow_reuse(self, s, pc));
    PetscCall(follow_free_operator(s, a, found));
    PetscCall(follow_null_space(s, a));
    *ready = s;
    return PETSC_SUCCESS;
}
