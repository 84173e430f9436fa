/* What KSPView and PCView show of a backend. */
#include "backend.h"

static PetscErrorCode view_use(const backend *self, PetscViewer viewer)
{
    weft_context_info info;
    CALL_WEFT(PETSC_COMM_SELF, weft_context_get_info(self->context, &info));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  device: %s; lanes on the first rank: %d\n",
                                     info.device_name, info.lanes));
    return PetscViewerASCIIPrintf(viewer,
                                  "  set-ups: %" PetscInt_FMT "; refreshes: %" PetscInt_FMT "\n",
                                  self->set_ups, self->refreshes);
}

static PetscErrorCode view_choices(const backend *self, PetscViewer viewer)
{
    const char *choices = "";
    weft_solver *solver = self->systems[self->last_transposed].solver;
    if (solver)
        CALL_WEFT(PETSC_COMM_SELF, weft_solver_get_choices(solver, &choices));
    return *choices ? PetscViewerASCIIPrintf(viewer, "  choices: %s\n", choices) : PETSC_SUCCESS;
}

static PetscErrorCode view_result(const weft_result *result, PetscViewer viewer)
{
    PetscCall(PetscViewerASCIIPrintf(viewer, "  last solve: ksp=%s pc=%s block-size=%d%s, %s\n",
                                     result->ksp, result->pc, result->block_size,
                                     result->float_iterations ? " precision=mixed" : "",
                                     weft_reason_name(result->reason)));
    if (!result->converged)
        PetscCall(PetscViewerASCIIPrintf(viewer, "  %s\n", weft_reason_advice(result->reason)));
    return PETSC_SUCCESS;
}

PetscErrorCode backend_view(const backend *self, PetscViewer viewer)
{
    char words[MOST_WORDS_SIZE] = "";
    PetscBool is_text;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
    if (!is_text)
        return PETSC_SUCCESS;
    PetscCall(options_append(&self->options, words));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  Weft %s; options:%s\n", weft_version(),
                                     *words ? words : " none"));
    if (self->context)
        PetscCall(view_use(self, viewer));
    PetscCall(view_choices(self, viewer));
    if (*self->failure)
        PetscCall(PetscViewerASCIIPrintf(viewer, "  failed: %s\n", self->failure));
    else if (self->result.ksp)
        PetscCall(view_result(&self->result, viewer));
    return PETSC_SUCCESS;
}
