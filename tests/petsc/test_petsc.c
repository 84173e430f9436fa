/* The PETSc plug-in, through PETSc's calls and options alone. All ranks run every test. */
#include "host.h"
#include "suites.h"

#include <stdlib.h>

void run(const char *name, void (*test)(void))
{
    const double began = MPI_Wtime();
    case_begin("rank %d, %s", PetscGlobalRank, name);
    test();
    case_end();
    OK(PetscPrintf(PETSC_COMM_WORLD, "%6.2f s  %s\n", MPI_Wtime() - began, name));
}

/* The first run fills PETSc's caches. */
void run_and_check_leaks(const char *name, void (*test)(void))
{
    PetscLogDouble before, after;
    run(name, test);
    OK(PetscMallocGetCurrentUsage(&before));
    run(name, test);
    OK(PetscMallocGetCurrentUsage(&after));
    expect(before > 0 && after == before, "%s: %g bytes became %g", name, before, after);
}

int main(int argc, char **argv)
{
    /* The first failure ends the job. Idle workers would take the cores of other ranks. */
    if (setenv("CMOCKA_TEST_ABORT", "1", 1) != 0 || setenv("WEFT_OPTIONS", "workers=1", 0) != 0)
        return EXIT_FAILURE;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    test_matrices();
    test_stopping();
    test_options();
    PetscCall(PetscOptionsClear(NULL));
    return PetscFinalize();
}
