/* Times a matrix's upload from host memory, a solver's set-up, and one system's set-up together
 * with the next one's upload.
 *
 *     weft-bench-overlap FILE or gallery:KIND:SIZE ['key=value ...']
 */
#include "host_matrix.h"
#include "support.h"
#include "timing.h"

#include <weft/weft_async.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 7 };
enum { UPLOAD = 1, SET_UP = 2 };

/* A matrix keeps its analysis, so each trial sets up a new one. */
static double time_once(weft_context *context, const weft_arrays *csr, int parts)
{
    weft_matrix *matrix = NULL, *next = NULL;
    weft_solver *solver = NULL;
    weft_request *uploading = NULL, *setting_up = NULL;
    require(weft_matrix_create_csr_async(context, csr, &matrix, &uploading));
    require(weft_request_wait(&uploading));

    const double began = seconds_now();
    if (parts & SET_UP)
        require(weft_solver_create_async(context, &matrix, NULL, &solver, &setting_up));
    if (parts & UPLOAD)
        require(weft_matrix_create_csr_async(context, csr, &next, &uploading));
    require(weft_request_wait(&setting_up));
    require(weft_request_wait(&uploading));
    const double seconds = seconds_now() - began;

    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
    weft_matrix_destroy(next);
    return seconds;
}

static int by_value(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double median_milliseconds(weft_context *context, const weft_arrays *csr, int parts)
{
    double seconds[TRIALS];
    for (int trial = 0; trial < TRIALS; trial++)
        seconds[trial] = time_once(context, csr, parts);
    qsort(seconds, TRIALS, sizeof *seconds, by_value);
    return 1e3 * seconds[TRIALS / 2];
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3)
        fail("usage: weft-bench-overlap MATRIX ['key=value ...']");
    weft_context *context = NULL;
    weft_source *source = NULL;
    require(weft_context_create(argc > 2 ? argv[2] : NULL, &context));
    require(weft_source_open(context, argv[1], &source));
    host_matrix a = host_matrix_from_source(source);
    weft_source_close(source);
    const weft_arrays csr = {.rows = a.rows,
                             .cols = a.rows,
                             .entries = a.start[a.rows],
                             .row = a.start,
                             .column = a.column,
                             .value = a.value,
                             .index_type = WEFT_INT64};

    const double upload = median_milliseconds(context, &csr, UPLOAD);
    const double set_up = median_milliseconds(context, &csr, SET_UP);
    const double together = median_milliseconds(context, &csr, UPLOAD | SET_UP);
    printf("upload %.2f ms, set-up %.2f ms, together %.2f ms: %.2f times the longer\n", upload,
           set_up, together, together / fmax(upload, set_up));
    host_matrix_free(&a);
    weft_context_destroy(context);
    return EXIT_SUCCESS;
}
