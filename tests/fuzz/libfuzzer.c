/* libFuzzer's entry to the harness, which scripts/fuzz builds with the readers and little else:
 * its contexts have no workers, and there is one rank. FUZZ_CHECK and FUZZ_SEED name the target. */
#include "checks.h"

#include "communicator.h"
#include "threads.h"

#include <stdio.h>
#include <stdlib.h>

enum { MEMORY_CAP = 1 << 28 };

/* Parts run in turn, which is much quicker and makes a run repeatable. */
void wf_run_on_threads(int parts, void (*job)(void *argument, int part), void *argument)
{
    for (int part = parts - 1; part >= 0; part--)
        job(argument, part);
}

bool wf_mpi_check(weft_context *context, int error)
{
    (void)context;
    (void)error;
    abort();
}

/* Saves the seeds in the working folder, which is the corpus. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    uint8_t bytes[LONGEST_SEED];
    size_t size = 0;
    for (int i = 0; (size = FUZZ_SEED(i, bytes)) > 0; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "seed-%d", i);
        FILE *file = fopen(name, "wb");
        if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
            abort();
    }
    return 0;
}

bool fuzz_files(const uint8_t *bytes, size_t size)
{
    static weft_context whole = {.host_threads = 1, .ranks = 1, .options.memory = MEMORY_CAP};
    static weft_context split = {.host_threads = 3, .ranks = 1, .options.memory = MEMORY_CAP};
    return fuzz_readers(&whole, &split, bytes, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    FUZZ_CHECK(bytes, size);
    return 0;
}
