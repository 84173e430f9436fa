/* Runs CG and GMRES across two GPUs, such as both GCDs of an MI250, from one process. Only the
 * context's options differ from a solve on one. */
#include <weft/weft.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(weft_status status)
{
    if (status != WEFT_OK) {
        (void)fprintf(stderr, "%s\n", weft_error_message());
        exit(EXIT_FAILURE);
    }
}

static int count_gpus_of(const char *options)
{
    weft_context *context = NULL;
    weft_context_info info;
    check(weft_context_create(options, &context));
    check(weft_context_get_info(context, &info));
    weft_context_destroy(context);
    return info.on_gpu ? info.lanes : 0;
}

/* Solves A x = ones, and returns whether that converged. */
static bool solve(weft_context *context, const char *name, const char *options)
{
    weft_source *source = NULL;
    weft_matrix *a = NULL;
    check(weft_source_open(context, name, &source));
    check(weft_source_get_matrix(source, WEFT_DOUBLE, &a));
    weft_source_close(source);

    /* Weft splits the matrix and the vectors between the GPUs; the caller sees them whole. */
    int64_t rows = 0, cols = 0;
    weft_vector *b = NULL, *x = NULL;
    check(weft_matrix_get_local_size(a, &rows, &cols));
    check(weft_vector_create(context, WEFT_DOUBLE, rows, &b));
    check(weft_vector_create(context, WEFT_DOUBLE, cols, &x));
    check(weft_vector_fill(b, 1));

    weft_solver *solver = NULL;
    weft_result result;
    check(weft_solver_create(a, options, &solver));
    check(weft_solver_solve(solver, b, x, &result));
    printf("%s with %s: %s after %" PRId64 " iterations, residual %.1e\n", name, result.ksp,
           weft_reason_name(result.reason), result.iterations, result.residual);

    weft_solver_destroy(solver);
    weft_vector_destroy(x);
    weft_vector_destroy(b);
    weft_matrix_destroy(a);
    return result.converged;
}

int main(void)
{
    /* Asking for GPUs is an error where there is none. */
    const bool has_two_gpus = count_gpus_of(NULL) > 0 && count_gpus_of("gpus=all") >= 2;
    if (!has_two_gpus)
        puts("There are not two GPUs here, so two CPU workers stand in for them.");

    weft_context *context = NULL;
    check(weft_context_create(has_two_gpus ? "gpus=2" : "device=cpu workers=2", &context));
    const bool converged = solve(context, "gallery:poisson:32", "ksp=cg") &&
                           solve(context, "gallery:convection:32", "ksp=gmres");
    weft_context_destroy(context);
    return converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
