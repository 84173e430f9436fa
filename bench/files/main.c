/* weft-bench-files FILE OPTIONS: prints the seconds that the slowest rank takes to read a file's
 * entries, and to read them and make the matrix, for against_mmread.py. */
#include "support.h"
#include "timing.h"

#include <weft/weft_mpi.h>

#include <stdio.h>
#include <stdlib.h>

static double seconds_on_all_ranks(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return seconds_now();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        fail("expected FILE OPTIONS");
    MPI_Init(&argc, &argv);
    weft_context *context;
    weft_context_info where;
    require(weft_context_create_mpi(MPI_COMM_WORLD, argv[2], &context));
    require(weft_context_get_info(context, &where));

    weft_source *source;
    weft_source_info held;
    weft_matrix *matrix;
    const double began = seconds_on_all_ranks();
    require(weft_source_open(context, argv[1], &source));
    const double read = seconds_on_all_ranks();
    require(weft_source_get_info(source, &held));
    require(weft_source_get_matrix(source, held.is_complex ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE,
                                   &matrix));
    require(weft_context_wait(context));
    const double made = seconds_on_all_ranks();
    if (where.rank == 0)
        printf("%g %g\n", read - began, made - began);

    weft_matrix_destroy(matrix);
    weft_source_close(source);
    weft_context_destroy(context);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
