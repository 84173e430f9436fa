#include "preconditioner.h"

wf_preconditioner wf_preconditioner_create(const weft_matrix *matrix, const char *choice)
{
    wf_preconditioner made = {.name = "none", .is_uniform = true};
    const int64_t bad_row = wf_chose(choice, "none") ? -1 : wf_jacobi_create(matrix, &made);
    if (bad_row >= 0 && wf_chose(choice, "jacobi"))
        wf_fail(&matrix->context->failure, WEFT_BAD_ARGUMENT,
                "pc=jacobi needs a diagonal without zeros, but row %lld has one; try pc=none",
                (long long)bad_row + 1);
    return made;
}

void wf_preconditioner_destroy(wf_preconditioner *preconditioner)
{
    wf_array_destroy(preconditioner->diagonal);
}
