#include "operators.h"

#include "harness.h"
#include "objects.h"

#ifdef WF_GPU
#include "gpu_runtime.h"
#endif

#include <string.h>

static const void *source_of(const weft_piece *piece)
{
    const copying *how = piece->argument;
    return how->table ? how->table + (size_t)piece->first * how->size : piece->values[0];
}

static size_t bytes_of(const weft_piece *piece)
{
    return (size_t)piece->count * ((const copying *)piece->argument)->size;
}

static int copy_on_cpu(const weft_piece *piece)
{
    memcpy(piece->values[1], source_of(piece), bytes_of(piece));
    return 0;
}

#ifdef WF_GPU
static int copy_on_gpu(const weft_piece *piece)
{
    return (int)hipMemcpyAsync(piece->values[1], source_of(piece), bytes_of(piece),
                               hipMemcpyDefault, piece->stream);
}
#endif

const weft_codelet copying_codelet = {.name = "copying",
                                      .cpu = copy_on_cpu,
#ifdef WF_GPU
                                      .gpu = copy_on_gpu,
#endif
                                      .access = {WEFT_READ, WEFT_WRITE},
                                      .argument_size = sizeof(copying)};

static void release_graph(void *graph)
{
    weft_graph_destroy(graph);
}

static void release_solver(void *solver)
{
    weft_solver_destroy(solver);
}

weft_graph *begin_graph(weft_context *context)
{
    weft_graph *graph = NULL;
    expect_ok(weft_graph_begin(context, &graph));
    defer(release_graph, graph);
    return graph;
}

static weft_status multiply(void *matrix, weft_vector *x, weft_vector *y)
{
    return weft_matrix_multiply(matrix, 1, x, 0, y);
}

weft_operator operator_of(weft_context *context, const scalar_type *type, weft_matrix *matrix,
                          operator_form form)
{
    if (form == AS_MATRIX)
        return (weft_operator){.matrix = matrix};
    int64_t rows = 0, cols = 0;
    expect_ok(weft_matrix_get_local_size(matrix, &rows, &cols));
    weft_vector *x = make_vector(context, type, rows, NULL);
    if (form == AS_CALLBACK)
        return (weft_operator){.callback = multiply, .data = matrix, .input = x};

    weft_vector *half = make_vector(context, type, rows, NULL);
    weft_vector *y = make_vector(context, type, rows, NULL);
    weft_graph *graph = begin_graph(context);
    expect_ok(weft_matrix_multiply(matrix, 0.5, x, 0, half));
    expect_ok(weft_vector_combine(1, half, 1, half));
    expect_ok(weft_codelet_run(&copying_codelet, (weft_vector *[]){half, y},
                               &(copying){.size = type->size}));
    expect_ok(weft_graph_end(graph));
    return (weft_operator){.graph = graph, .input = x, .output = y};
}

weft_solver *make_operator_solver(weft_operator a, weft_matrix *pc_matrix, const char *options)
{
    weft_solver *solver = NULL;
    expect_ok(weft_solver_create_operator(&a, pc_matrix, options, &solver));
    defer(release_solver, solver);
    return solver;
}
