/* Why a solve ended, in words. */
#include <weft/weft.h>

typedef struct {
    const char *name, *advice;
} wording;

static wording wording_of(weft_reason reason)
{
    switch (reason) {
    case WEFT_CONVERGED:
        return (wording){"converged", "The true residual meets the tolerance."};
    case WEFT_ITERATION_LIMIT:
        return (wording){"iteration-limit",
                         "The iterations ran out: raise max-it, or try another ksp or pc."};
    case WEFT_STAGNATED:
        return (wording){"stagnated",
                         "The true residual stopped falling. The tolerance may be finer than this "
                         "precision can reach, the system may have no solution, or GMRES may need "
                         "a larger restart."};
    case WEFT_BREAKDOWN:
        return (wording){"breakdown", "The method would divide by zero: try ksp=gmres. If that "
                                      "breaks down too, the matrix is singular."};
    case WEFT_INDEFINITE:
        return (wording){
            "indefinite",
            "The matrix or the preconditioner is not symmetric definite. "
            "CG needs both to be so, and MINRES the preconditioner: try ksp=minres or ksp=gmres."};
    case WEFT_DIVERGED:
        return (wording){"diverged",
                         "The residual grew without bound: try another pc, or ksp=gmres."};
    case WEFT_ACCEPTED:
        return (wording){"accepted", "The application's convergence test accepted x."};
    case WEFT_STOPPED:
        return (wording){"stopped", "The application's convergence test gave up."};
    case WEFT_INTERRUPTED:
        return (wording){"interrupted", "The solve was told to stop; it can go on from this x."};
    }
    return (wording){"unknown", "This is not a weft_reason."};
}

const char *weft_reason_name(weft_reason reason)
{
    return wording_of(reason).name;
}

const char *weft_reason_advice(weft_reason reason)
{
    return wording_of(reason).advice;
}
