#include "blas.h"

#include "gpu.h"
#include "node.h"

#ifdef WF_GPU_NVIDIA
#include "gpu_runtime.h"
#endif

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The libraries. A function has one signature for all types, and for both vendors. ---- */

enum { TYPES = 4, COLUMN_MAJOR = 102, CBLAS_AS_IS = 111 };

typedef struct {
    const char *name;
    const char *files[6];
    const char *gemm_prefix, *gemm_suffix;
    const char *letters; /* by weft_type */
    int as_is;           /* its next two constants are the transpose and the conjugate transpose */
    const char *create, *destroy, *set_stream, *set_atomics_mode;
} library;

static const library on_cpu = {"CBLAS",  {"libopenblas.so.0", "libcblas.so.3", "libblas.so.3"},
                               "cblas_", "gemm",
                               "dszc",   .as_is = CBLAS_AS_IS};

#ifdef WF_GPU_NVIDIA
#define CUBLAS_FILE (CUDART_VERSION >= 13000 ? "libcublas.so.13" : "libcublas.so.12")
static const library on_gpu = {"cuBLAS",
                               {CUBLAS_FILE, "libcublas.so"},
                               "cublas",
                               "gemmStridedBatched",
                               "DSZC",
                               0,
                               "cublasCreate_v2",
                               "cublasDestroy_v2",
                               "cublasSetStream_v2",
                               "cublasSetAtomicsMode"};
#else
static const library on_gpu = {
    "rocBLAS",
    {"librocblas.so", "librocblas.so.5", "librocblas.so.4", "librocblas.so.3", "librocblas.so.0"},
    "rocblas_",
    "gemm_strided_batched",
    "dszc",
    CBLAS_AS_IS,
    "rocblas_create_handle",
    "rocblas_destroy_handle",
    "rocblas_set_stream",
    "rocblas_set_atomics_mode"};
#endif

/* CBLAS takes real scalars by value, and complex ones by address. */
#define CBLAS_GEMM(name, scalar)                                                                   \
    typedef void name(int order, int op_a, int op_b, int m, int n, int k, scalar alpha,            \
                      const void *a, int lda, const void *b, int ldb, scalar beta, void *c,        \
                      int ldc)
CBLAS_GEMM(double_gemm, double);
CBLAS_GEMM(float_gemm, float);
CBLAS_GEMM(complex_gemm, const void *);

typedef int gpu_gemm(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha,
                     const void *a, int lda, int64_t stride_a, const void *b, int ldb,
                     int64_t stride_b, const void *beta, void *c, int ldc, int64_t stride_c,
                     int batch);

struct wf_blas {
    weft_context *context;
    const library *library;
    void *loaded; /* never unloaded: these libraries have threads and exit handlers */
    void *gemm[TYPES];
    void *handle[WF_MAX_GPUS];
};

static void *find(const wf_blas *blas, const char *name)
{
    void *function = dlsym(blas->loaded, name);
    if (!function)
        wf_fail(&blas->context->failure, WEFT_SYSTEM_FAILURE, "%s has no function %s",
                blas->library->name, name);
    return function;
}

static bool check(const wf_blas *blas, int status, const char *action)
{
    return status == 0 || wf_fail(&blas->context->failure, WEFT_SYSTEM_FAILURE, "%s, %s: status %d",
                                  blas->library->name, action, status);
}

/* Each worker has one core. */
static void forbid_threads(void *loaded)
{
    void (*set_threads)(int) = dlsym(loaded, "openblas_set_num_threads");
    if (set_threads)
        set_threads(1);
}

/* A library that the application has loaded keeps its settings. */
static void *open_library(const char *file)
{
    void *loaded = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
    if (!loaded && (loaded = dlopen(file, RTLD_LAZY | RTLD_LOCAL)))
        forbid_threads(loaded);
    return loaded;
}

static void load(wf_blas *blas)
{
    const library *wanted = blas->library;
    for (const char *const *file = wanted->files; *file && !blas->loaded; file++)
        blas->loaded = open_library(*file);
    if (!blas->loaded) {
        wf_fail(&blas->context->failure, WEFT_SYSTEM_FAILURE, "dense products need %s: %s",
                wanted->name, dlerror());
        return;
    }
    for (int type = 0; type < TYPES; type++) {
        char name[64];
        (void)snprintf(name, sizeof name, "%s%c%s", wanted->gemm_prefix, wanted->letters[type],
                       wanted->gemm_suffix);
        blas->gemm[type] = find(blas, name);
    }
}

/* Atomics would change the order of sums from run to run. */
static void open_handle(const wf_blas *blas, void *stream, void **handle)
{
    enum { ATOMICS_NOT_ALLOWED = 0 };
    const library *names = &on_gpu;
    int (*create)(void **) = find(blas, names->create);
    int (*set_stream)(void *, void *) = find(blas, names->set_stream);
    int (*set_atomics_mode)(void *, int) = find(blas, names->set_atomics_mode);
    if (create && set_stream && set_atomics_mode && check(blas, create(handle), names->create) &&
        check(blas, set_stream(*handle, stream), names->set_stream))
        check(blas, set_atomics_mode(*handle, ATOMICS_NOT_ALLOWED), names->set_atomics_mode);
}

wf_blas *wf_blas_open(weft_context *context)
{
    wf_blas *blas = wf_failed(context) ? NULL : wf_allocate(&context->failure, 1, sizeof *blas);
    if (!blas)
        return NULL;
    blas->context = context;
    blas->library = context->on_gpu ? &on_gpu : &on_cpu;
    load(blas);
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes && !wf_failed(context);
         lane++) {
        wf_launch launch = {0};
        wf_gpu_select(context->gpu[lane]);
        wf_gpu_aim(context->gpu[lane], &launch);
        open_handle(blas, launch.stream, &blas->handle[lane]);
    }
    if (!wf_failed(context))
        return blas;
    wf_blas_close(blas);
    return NULL;
}

void wf_blas_close(wf_blas *blas)
{
    if (!blas)
        return;
    weft_context *context = blas->context;
    wf_wait(context);
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes && blas->handle[lane]; lane++) {
        int (*destroy)(void *) = find(blas, on_gpu.destroy);
        wf_gpu_select(context->gpu[lane]);
        if (destroy)
            check(blas, destroy(blas->handle[lane]), on_gpu.destroy);
    }
    free(blas);
}

/* ---- A lane's product, in the libraries' terms ---- */

typedef struct {
    char *values;
    int64_t batch_stride;
    int op, leading;
} lane_matrix;

typedef union {
    _Alignas(16) double of_double[2]; /* as the vendors' complex types are */
    float of_float[2];
} lane_scalar;

typedef struct {
    const wf_blas *blas;
    weft_type type;
    int lane, m, n, k, batch;
    int64_t element_size;
    lane_scalar alpha, beta;
    lane_matrix a, b, c;
} lane_gemm;

_Static_assert(sizeof(lane_gemm) <= WF_MOST_OPERAND_BYTES, "it must fit a node");

static void multiply_on_cpu(const lane_gemm *g, int64_t member)
{
    const char *a = g->a.values + member * g->a.batch_stride * g->element_size;
    const char *b = g->b.values + member * g->b.batch_stride * g->element_size;
    char *c = g->c.values + member * g->c.batch_stride * g->element_size;
#define CALL(signature, alpha, beta)                                                               \
    ((signature *)g->blas->gemm[g->type])(COLUMN_MAJOR, g->a.op, g->b.op, g->m, g->n, g->k, alpha, \
                                          a, g->a.leading, b, g->b.leading, beta, c, g->c.leading)
    if (g->type == WEFT_DOUBLE)
        CALL(double_gemm, g->alpha.of_double[0], g->beta.of_double[0]);
    else if (g->type == WEFT_FLOAT)
        CALL(float_gemm, g->alpha.of_float[0], g->beta.of_float[0]);
    else
        CALL(complex_gemm, &g->alpha, &g->beta);
#undef CALL
}

static void multiply_on_gpu(const lane_gemm *g)
{
    gpu_gemm *gemm = g->blas->gemm[g->type];
    check(g->blas,
          gemm(g->blas->handle[g->lane], g->a.op, g->b.op, g->m, g->n, g->k, &g->alpha, g->a.values,
               g->a.leading, g->a.batch_stride, g->b.values, g->b.leading, g->b.batch_stride,
               &g->beta, g->c.values, g->c.leading, g->c.batch_stride, g->batch),
          "gemm");
}

/* A GPU's library cannot look at a loop's guard, and runs to the end of the pass. */
static int launch_gemm(const wf_launch *launch, const void *operands)
{
    lane_gemm gemm;
    memcpy(&gemm, operands, sizeof gemm);
    if (launch->items == 0)
        return 0;
    if (gemm.blas->context->on_gpu)
        multiply_on_gpu(&gemm);
    else if (!launch->stop || !*launch->stop)
        for (int64_t member = 0; member < gemm.batch; member++)
            multiply_on_cpu(&gemm, member);
    return 0;
}

static lane_scalar scalar_of(weft_type type, wf_number z)
{
    if (type == WEFT_FLOAT || type == WEFT_COMPLEX_FLOAT)
        return (lane_scalar){.of_float = {(float)z.re, (float)z.im}};
    return (lane_scalar){.of_double = {z.re, z.im}};
}

static lane_matrix matrix_of(const wf_blas *blas, const wf_gemm *gemm, const wf_blas_matrix *matrix,
                             int lane)
{
    const bool is_transposed = matrix->is_row_major != gemm->c.is_row_major;
    return (lane_matrix){wf_array_memory(matrix->values, lane) +
                             matrix->offset.of[lane] * wf_array_element_size(matrix->values),
                         matrix->batch_stride,
                         blas->library->as_is + is_transposed + matrix->is_conjugated,
                         (int)matrix->leading};
}

/* The libraries are column-major, and see a row-major C as C^T = B^T A^T. */
static lane_gemm share_of(const wf_blas *blas, const wf_gemm *gemm, int lane)
{
    const bool swaps = gemm->c.is_row_major;
    return (lane_gemm){.blas = blas,
                       .type = gemm->type,
                       .lane = lane,
                       .m = (int)(swaps ? gemm->n.of[lane] : gemm->m.of[lane]),
                       .n = (int)(swaps ? gemm->m.of[lane] : gemm->n.of[lane]),
                       .k = (int)gemm->k.of[lane],
                       .batch = (int)gemm->batch.of[lane],
                       .element_size = wf_array_element_size(gemm->c.values),
                       .alpha = scalar_of(gemm->type, gemm->alpha),
                       .beta = scalar_of(gemm->type, gemm->beta),
                       .a = matrix_of(blas, gemm, swaps ? &gemm->b : &gemm->a, lane),
                       .b = matrix_of(blas, gemm, swaps ? &gemm->a : &gemm->b, lane),
                       .c = matrix_of(blas, gemm, &gemm->c, lane)};
}

void wf_record_gemm(wf_graph *graph, const wf_blas *blas, const wf_gemm *gemm)
{
    wf_operation *operation = wf_foreign_kernel_begin(graph, "gemm", launch_gemm);
    if (!operation)
        return;
    wf_operation_use(operation, gemm->a.values, false);
    wf_operation_use(operation, gemm->b.values, false);
    wf_operation_use(operation, gemm->c.values, true);
    FOR_LANES (lane, graph->context) {
        const lane_gemm share = share_of(blas, gemm, lane);
        memcpy(operation->nodes[lane].operands, &share, sizeof share);
        operation->nodes[lane].launch.items =
            share.m > 0 && share.n > 0 && share.k > 0 ? share.batch : 0;
    }
    wf_operation_end(graph, operation);
}
