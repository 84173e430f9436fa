#include "polynomials.h"

#include "../biconjugation/sainv.h"

/* Values that do not suit float may yet suit the matrix's own type, so only that is refused. */
static bool make(wf_preconditioner *pc, const wf_preconditioner_kind *kind, const char *need)
{
    if (wf_try_kind(pc, kind))
        return true;
    if (pc->type == pc->matrix->type)
        wf_fail(&pc->matrix->context->failure, WEFT_BAD_ARGUMENT,
                "pc=%s needs %s, but row %lld rules that out; try pc=ilu", pc->name, need,
                (long long)pc->bad_row + 1);
    return false;
}

static bool make_block_jacobi(wf_preconditioner *pc)
{
    return make(pc, &wf_block_jacobi, "diagonal blocks that it can invert");
}

static bool make_chebyshev(wf_preconditioner *pc)
{
    return make(pc, &wf_chebyshev, "a diagonal without zeros");
}

static bool make_neumann(wf_preconditioner *pc)
{
    return make(pc, &wf_neumann, "a diagonal without zeros");
}

static bool make_sainv(wf_preconditioner *pc)
{
    return make(pc, &wf_sainv, "a matrix whose inverse is within range");
}

const wf_named_preconditioner wf_polynomial_family[] = {{"block-jacobi", make_block_jacobi},
                                                        {"chebyshev", make_chebyshev},
                                                        {"neumann", make_neumann},
                                                        {"sainv", make_sainv},
                                                        {NULL, NULL}};
