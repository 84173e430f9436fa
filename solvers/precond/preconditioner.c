#include "preconditioner.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DRIFT = 16 }; /* of the matrix's exponent, before the scaling is chosen again */

int wf_exponent_of(double size, weft_type type)
{
    const int most = (wf_is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP) - 2;
    int exponent = 0;
    (void)frexp(size, &exponent);
    return (int)fmax(-most, fmin(most, exponent));
}

static void unmake(wf_preconditioner *pc)
{
    if (pc->self && pc->kind->destroy)
        pc->kind->destroy(pc);
    free(pc->self);
    pc->self = NULL;
}

bool wf_try_kind(wf_preconditioner *pc, const wf_preconditioner_kind *kind)
{
    weft_context *context = pc->matrix->context;
    wf_preconditioner blank = *pc;
    pc->kind = kind;
    pc->self = wf_failed(context) ? NULL : wf_allocate(&context->failure, 1, (int64_t)kind->size);
    if (pc->self && kind->create(pc) && !wf_failed(context))
        return true;
    blank.bad_row = pc->bad_row;
    unmake(pc);
    *pc = blank;
    return false;
}

static const wf_named_preconditioner *find_choice(const char *choice)
{
#define LIST(name) wf_##name##_family,
    static const wf_named_preconditioner *const families[] = {WF_FAMILIES(LIST) NULL};
    for (const wf_named_preconditioner *const *family = families; *family; family++)
        for (const wf_named_preconditioner *named = *family; named->name; named++)
            if (wf_chose(choice, named->name))
                return named;
    return NULL;
}

const char *wf_preconditioner_name(const char *choice)
{
    const wf_named_preconditioner *named = find_choice(choice);
    return named ? named->name : "";
}

static bool try_choice(wf_preconditioner *pc, const char *choice)
{
    const wf_named_preconditioner *named = find_choice(choice);
    if (!named)
        return wf_fail(&pc->matrix->context->failure, WEFT_BAD_ARGUMENT, "this pc does not exist");
    pc->name = named->name;
    return named->make(pc);
}

static void refuse(const wf_preconditioner *pc, const char *choice, long long row)
{
    wf_failure *failure = &pc->matrix->context->failure;
    const char *name = wf_preconditioner_name(choice);
    if (pc->need)
        wf_fail(failure, WEFT_BAD_ARGUMENT,
                "pc=%s needs %s, but row %lld rules that out; try pc=ilu", name, pc->need, row);
    else
        wf_fail(failure, WEFT_BAD_ARGUMENT, "pc=%s finds no usable pivot in row %lld: %s", name,
                row,
                wf_chose(pc->options->coupling, "none")
                    ? "its entries may all lie in other lanes, which coupling=none leaves out"
                    : "the matrix may be singular");
}

/* NULL unless it can be made. `refused` then tells why. */
static wf_preconditioner *make(weft_matrix *matrix, const wf_options *options, const char *choice,
                               weft_type type, wf_preconditioner *refused)
{
    const int exponent = wf_exponent_of(matrix->largest_value, matrix->type);
    *refused = (wf_preconditioner){.matrix = matrix,
                                   .options = options,
                                   .type = type,
                                   .vector_type = type,
                                   .exponent = exponent,
                                   .factor = ldexp(1, -exponent),
                                   .rows = &matrix->rows,
                                   .block_size = 1};
    wf_preconditioner *pc = wf_allocate(&matrix->context->failure, 1, sizeof *pc);
    if (!pc)
        return NULL;
    *pc = *refused;
    if (try_choice(pc, choice)) {
        pc->storage_version = matrix->storage_version;
        return pc;
    }
    *refused = *pc;
    free(pc);
    return NULL;
}

wf_preconditioner *wf_preconditioner_try(weft_matrix *matrix, const wf_options *options,
                                         const char *choice, weft_type type, int64_t *bad_row)
{
    wf_preconditioner refused;
    wf_preconditioner *pc = make(matrix, options, choice, type, &refused);
    if (!pc)
        *bad_row = refused.bad_row;
    return pc;
}

wf_preconditioner *wf_preconditioner_create(weft_matrix *matrix, const int64_t *users_row,
                                            const wf_options *options, const char *choice,
                                            weft_type type)
{
    wf_preconditioner refused;
    wf_preconditioner *pc = make(matrix, options, choice, type, &refused);
    if (!pc && type == matrix->type)
        refuse(&refused, choice, wf_look_up_row(matrix, users_row, refused.bad_row) + 1);
    return pc;
}

static bool keeps_scaling(const wf_preconditioner *pc)
{
    const int exponent = wf_exponent_of(pc->matrix->largest_value, pc->matrix->type);
    return abs(exponent - pc->exponent) <= MOST_DRIFT;
}

bool wf_preconditioner_can_stay(const wf_preconditioner *pc)
{
    return keeps_scaling(pc) &&
           (!pc->uses_storage || pc->storage_version == pc->matrix->storage_version);
}

bool wf_preconditioner_refresh(wf_preconditioner *pc)
{
    if (!keeps_scaling(pc) || !pc->kind->refresh(pc))
        return false;
    pc->storage_version = pc->matrix->storage_version;
    return true;
}

void wf_preconditioner_destroy(wf_preconditioner *pc)
{
    if (pc)
        unmake(pc);
    free(pc);
}
