#include "device.h"

#include <petscdevice.h>

/* An older PETSc does not tell its stream, and so hands over copies on the host. */
#if (defined(PETSC_HAVE_CUDA) || defined(PETSC_HAVE_HIP)) && PETSC_VERSION_GE(3, 20, 0)

bool shares_device(const weft_context *context)
{
    weft_context_info info;
    return weft_context_get_info(context, &info) == WEFT_OK && info.on_gpu;
}

static PetscErrorCode follow_stream(weft_context *context)
{
    PetscDeviceContext current;
    void *handle; /* the address of the stream */
    PetscCall(PetscDeviceContextGetCurrentContext(&current));
    PetscCall(PetscDeviceContextGetStreamHandle(current, &handle));
    return check_status(PETSC_COMM_SELF, weft_context_set_stream(context, *(void **)handle));
}

#else

bool shares_device(const weft_context *context)
{
    (void)context;
    return false;
}

static PetscErrorCode follow_stream(weft_context *context)
{
    (void)context;
    return PETSC_SUCCESS;
}

#endif

PetscErrorCode enter_memory(weft_context *context, PetscMemType type, weft_memory *memory)
{
    *memory = PetscMemTypeDevice(type) ? WEFT_DEVICE : WEFT_HOST;
    return *memory == WEFT_DEVICE ? follow_stream(context) : PETSC_SUCCESS;
}

static PetscErrorCode get_where_they_are(weft_context *context, vector_arrays *arrays)
{
    PetscMemType input = PETSC_MEMTYPE_HOST, output = PETSC_MEMTYPE_HOST;
    if (arrays->from)
        PetscCall(VecGetArrayReadAndMemType(arrays->from, &arrays->input, &input));
    if (arrays->to)
        PetscCall(VecGetArrayAndMemType(arrays->to, &arrays->output, &output));
    arrays->with_type = true;
    if (arrays->from && arrays->to && PetscMemTypeDevice(input) != PetscMemTypeDevice(output))
        return arrays_restore(arrays);
    return enter_memory(context, arrays->from ? input : output, &arrays->memory);
}

PetscErrorCode arrays_get(weft_context *context, Vec from, Vec to, vector_arrays *arrays)
{
    *arrays = (vector_arrays){.from = from, .to = to, .memory = WEFT_HOST};
    if (shares_device(context))
        PetscCall(get_where_they_are(context, arrays));
    if (from && !arrays->with_type)
        PetscCall(VecGetArrayRead(from, &arrays->input));
    if (to && !arrays->with_type)
        PetscCall(VecGetArray(to, &arrays->output));
    return PETSC_SUCCESS;
}

PetscErrorCode arrays_restore(vector_arrays *arrays)
{
    if (arrays->from)
        PetscCall(arrays->with_type ? VecRestoreArrayReadAndMemType(arrays->from, &arrays->input)
                                    : VecRestoreArrayRead(arrays->from, &arrays->input));
    if (arrays->to)
        PetscCall(arrays->with_type ? VecRestoreArrayAndMemType(arrays->to, &arrays->output)
                                    : VecRestoreArray(arrays->to, &arrays->output));
    arrays->with_type = false;
    return PETSC_SUCCESS;
}

PetscErrorCode copy_to_weft(weft_context *context, Vec from, weft_vector *to)
{
    vector_arrays arrays;
    PetscCall(arrays_get(context, from, NULL, &arrays));
    const weft_status status = weft_vector_set(to, arrays.input, arrays.memory);
    PetscCall(arrays_restore(&arrays));
    return check_status(PETSC_COMM_SELF, status);
}

PetscErrorCode copy_from_weft(weft_context *context, weft_vector *from, Vec to)
{
    vector_arrays arrays;
    PetscCall(arrays_get(context, NULL, to, &arrays));
    const weft_status status = weft_vector_get(from, arrays.output, arrays.memory);
    PetscCall(arrays_restore(&arrays));
    return check_status(PETSC_COMM_SELF, status);
}
