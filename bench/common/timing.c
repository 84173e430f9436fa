#include "timing.h"

#include "support.h"

#include <stdio.h>
#include <time.h>

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A finished line must survive a crash in the next measurement. */
static void flush_line(void)
{
    if (fflush(stdout) != 0)
        fail("cannot write the result");
}

void print_product(double seconds, const char *variant)
{
    printf("spmv %.6f - - %s\n", 1e3 * seconds, variant);
    flush_line();
}

void print_solve(const char *method, double seconds, int iterations, double residual,
                 const char *variant)
{
    /* The peers stop on a recurrence, which drifts a little from the true residual. */
    if (residual <= 1.05 * RELATIVE_TOLERANCE)
        printf("%s %.3f", method, 1e3 * seconds);
    else
        printf("%s unconverged", method);
    printf(" %d %.2e %s\n", iterations, residual, variant);
    flush_line();
}
