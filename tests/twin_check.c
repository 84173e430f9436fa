/* Gives a kernel the memory of another twin, which twin_gpu.c must catch by ending the program. */
#include "configurations.h"
#include "harness.h"
#include "objects.h"
#include "solving.h"

#include <cuda_runtime_api.h>

/* A lone GPU reads the caller's device memory in place. */
static void import_from(int twin, weft_context *context)
{
    expect_true(cudaSetDevice(twin) == cudaSuccess);
    const weft_arrays arrays =
        make_arrays(easy_matrix(&scalar_types[WEFT_DOUBLE]), (array_form){.memory = WEFT_DEVICE});
    expect_true(cudaSetDevice(0) == cudaSuccess);
    weft_matrix *matrix = NULL;
    expect_ok(weft_matrix_create_csr(context, &arrays, &matrix));
    adopt_matrix(matrix);
    print_message("the memory of twin %d was accepted\n", twin);
}

static void only_its_own_memory_reaches_a_kernel(void **state)
{
    import_from(0, *state);
    import_from(1, *state);
    fail();
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(only_its_own_memory_reaches_a_kernel)};
    return run_on_each_configuration(tests, COUNT(tests));
}
