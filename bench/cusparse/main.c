/* weft-bench-cusparse FILE [spmv|cg|bicgstab|gmres]...: times cuSPARSE's fastest product, and
 * solves on top of it. No set-up is timed, which favours cuSPARSE. The host checks each result. */
#include "device.h"
#include "krylov.h"
#include "support.h"
#include "timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PRODUCT_TOLERANCE 1e-11

typedef struct {
    host_matrix a;
    double *b;
} host_system;

/* Weft stays off the GPU, and its workers are gone before anything is timed. */
static host_system read_system(const char *path)
{
    weft_context *context;
    weft_source *source;
    weft_vector *b;
    require(weft_context_create("device=cpu", &context));
    require(weft_source_open(context, path, &source));
    host_system host = {.a = host_matrix_from_source(source)};
    host.b = allocate(host.a.rows, sizeof *host.b);
    require(weft_vector_create(context, WEFT_DOUBLE, host.a.rows, &b));
    require(weft_source_get_vector(source, b));
    require(weft_vector_get(b, host.b, WEFT_HOST));
    weft_vector_destroy(b);
    weft_source_close(source);
    weft_context_destroy(context);
    return host;
}

static double *upload_inverse_diagonal(const host_matrix *a)
{
    double *inverse = allocate(a->rows, sizeof *inverse);
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (a->column[k] == i)
                inverse[i] = 1 / a->value[k];
    double *copy = device_copy_of(inverse, a->rows, sizeof *inverse);
    free(inverse);
    return copy;
}

/* Frees `vector`, and returns a copy of it in host memory. */
static double *move_to_host(double *vector, int64_t rows)
{
    double *copy = allocate(rows, sizeof *copy);
    CHECK(cudaMemcpy(copy, vector, rows * sizeof *copy, cudaMemcpyDeviceToHost));
    device_free(vector);
    return copy;
}

/* The mean time of y = A b, after one product that warms up. */
static double time_product(const device_product *product, const host_system *host, double *b)
{
    double *y = device_allocate(host->a.rows, sizeof *y);
    product_apply(product, b, y);
    const double start = device_seconds();
    for (int i = 0; i < TIMED_PRODUCTS; i++)
        product_apply(product, b, y);
    const double seconds = (device_seconds() - start) / TIMED_PRODUCTS;

    double *result = move_to_host(y, host->a.rows);
    const double error = host_matrix_mismatch(&host->a, host->b, result);
    free(result);
    if (!(error <= PRODUCT_TOLERANCE))
        fail("the %s product has a relative error of %.1e", product_name(product), error);
    return seconds;
}

static device_product *fastest_product(const host_system *host, double *b, double *least_seconds)
{
    device_product *fastest = NULL;
    *least_seconds = INFINITY;
    for (product_kind kind = 0; kind < PRODUCT_KINDS; kind++) {
        device_product *candidate = product_create(&host->a, kind);
        const double seconds = candidate ? time_product(candidate, host, b) : INFINITY;
        if (seconds < *least_seconds) {
            product_destroy(fastest);
            fastest = candidate;
            *least_seconds = seconds;
        } else {
            product_destroy(candidate);
        }
    }
    return fastest;
}

/* Reports the second of two solves, as the first also loads the libraries' kernels. */
static void time_solve(const krylov_method *method, const device_system *system,
                       const host_system *host)
{
    for (int round = 1; round <= 2; round++) {
        double *work = krylov_allocate_work(method, system);
        double *x = device_allocate(system->rows, sizeof *x);
        const double start = device_seconds();
        const int iterations = method->solve(system, work, x);
        const double seconds = device_seconds() - start;
        device_free(work);

        double *solution = move_to_host(x, system->rows);
        if (round == 2)
            print_solve(method->name, seconds, iterations,
                        host_matrix_mismatch(&host->a, solution, host->b), product_name(system->a));
        free(solution);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2)
        fail("expected FILE [spmv|cg|bicgstab|gmres]...");
    for (int i = 2; i < argc; i++)
        if (strcmp(argv[i], "spmv") != 0 && !krylov_find(argv[i]))
            fail("unknown method '%s': it must be spmv, cg, bicgstab or gmres", argv[i]);

    host_system host = read_system(argv[1]);
    double *b = device_copy_of(host.b, host.a.rows, sizeof *b);
    double product_seconds;
    device_product *product = fastest_product(&host, b, &product_seconds);
    device_system system = {.rows = (int)host.a.rows,
                            .a = product,
                            .inverse_diagonal = upload_inverse_diagonal(&host.a),
                            .b = b};
    CHECK(cublasCreate(&system.blas));

    if (argc == 2)
        print_product(product_seconds, product_name(product));
    for (int i = 2; i < argc; i++) {
        const krylov_method *method = krylov_find(argv[i]);
        if (method)
            time_solve(method, &system, &host);
        else
            print_product(product_seconds, product_name(product));
    }

    CHECK(cublasDestroy(system.blas));
    product_destroy(product);
    device_free(system.inverse_diagonal);
    device_free(b);
    host_matrix_free(&host.a);
    free(host.b);
    return EXIT_SUCCESS;
}
