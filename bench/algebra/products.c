/* A A: the first time, and again for new values. cuSPARSE runs each of its algorithms, some of
 * which may lack the memory, and the fastest counts. */
#include "contest.h"

#include <math.h>

static weft_status square(const problem *given, weft_matrix **c)
{
    return weft_matrix_product(1, given->matrix, given->matrix, 0, NULL, c);
}

outcome square_by_weft(const problem *given)
{
    return time_making(square, given);
}

typedef struct {
    weft_context *context;
    weft_matrix *c;
} recomputation;

static bool recompute(void *state)
{
    const recomputation *self = state;
    require(weft_matrix_recompute(self->c));
    require(weft_context_wait(self->context));
    return true;
}

outcome square_values_by_weft(const problem *given)
{
    weft_matrix *c;
    require(square(given, &c));
    outcome result = {best_seconds(recompute, NULL, &(recomputation){given->context, c}), 0, "-"};
    result.norm = norm_of_matrix(c);
    weft_matrix_destroy(c);
    return result;
}

typedef struct {
    const char *name; /* NULL ends a list */
    cusparseSpGEMMAlg_t id;
    float chunk_fraction; /* 0 for an algorithm that does not estimate its memory */
} algorithm;

typedef struct {
    cusparseHandle_t handle;
    const algorithm *how;
    const device_csr *a;
    device_csr c;
    cusparseSpGEMMDescr_t plan;
    workspace space;
} spgemm;

static const double one = 1, zero = 0;

/* The arguments that the calls of SpGEMM share, and those that SpGEMMreuse's analysis does. */
#define AS_IS CUSPARSE_OPERATION_NON_TRANSPOSE
#define NUMERIC(s)                                                                                 \
    (s)->handle, AS_IS, AS_IS, &one, (s)->a->descriptor, (s)->a->descriptor, &zero,                \
        (s)->c.descriptor, CUDA_R_64F, (s)->how->id, (s)->plan
#define SYMBOLIC(s)                                                                                \
    (s)->handle, AS_IS, AS_IS, (s)->a->descriptor, (s)->a->descriptor, (s)->c.descriptor,          \
        (s)->how->id, (s)->plan

static bool take(spgemm *s, size_t bytes, void **block)
{
    *block = workspace_take(&s->space, bytes);
    return *block != NULL;
}

static size_t index_bytes(const spgemm *s, int64_t count)
{
    return (size_t)count * (s->a->index_type == CUSPARSE_INDEX_64I ? 8 : 4);
}

static bool begin(spgemm *s)
{
    const device_csr *a = s->a;
    s->c.start = workspace_take(&s->space, index_bytes(s, a->rows + 1));
    CHECK(cusparseSpGEMM_createDescr(&s->plan));
    CHECK(cusparseCreateCsr(&s->c.descriptor, a->rows, a->rows, 0, s->c.start, NULL, NULL,
                            a->index_type, a->index_type, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    return !s->space.has_run_out;
}

static bool allocate_result(spgemm *s)
{
    device_csr *c = &s->c;
    int64_t cols;
    CHECK(cusparseSpMatGetSize(c->descriptor, &c->rows, &cols, &c->entries));
    c->column = workspace_take(&s->space, index_bytes(s, c->entries));
    c->value = workspace_take(&s->space, (size_t)c->entries * sizeof(double));
    return !s->space.has_run_out &&
           !cusparseCsrSetPointers(c->descriptor, c->start, c->column, c->value);
}

static void end(void *state)
{
    spgemm *s = state;
    CHECK(cusparseSpGEMM_destroyDescr(s->plan));
    CHECK(cusparseDestroySpMat(s->c.descriptor));
    workspace_empty(&s->space);
}

/* Here and below, a call with no buffer asks for its size, and a call returns 0 for success. */
static bool size_computation(spgemm *s, size_t *wanted)
{
    const float fraction = s->how->chunk_fraction;
    if (fraction == 0)
        return !cusparseSpGEMM_compute(NUMERIC(s), wanted, NULL);
    size_t bytes = 0;
    void *block = NULL;
    const bool works = !cusparseSpGEMM_estimateMemory(NUMERIC(s), fraction, &bytes, NULL, NULL) &&
                       take(s, bytes, &block) &&
                       !cusparseSpGEMM_estimateMemory(NUMERIC(s), fraction, &bytes, block, wanted);
    workspace_return(&s->space, block);
    return works;
}

static bool multiply(void *state)
{
    spgemm *s = state;
    size_t bytes[2] = {0};
    void *block[2];
    return begin(s) && !cusparseSpGEMM_workEstimation(NUMERIC(s), &bytes[0], NULL) &&
           take(s, bytes[0], &block[0]) &&
           !cusparseSpGEMM_workEstimation(NUMERIC(s), &bytes[0], block[0]) &&
           size_computation(s, &bytes[1]) && take(s, bytes[1], &block[1]) &&
           !cusparseSpGEMM_compute(NUMERIC(s), &bytes[1], block[1]) && allocate_result(s) &&
           !cusparseSpGEMM_copy(NUMERIC(s));
}

static bool count_entries(spgemm *s, size_t *bytes, void *const *block)
{
    return !cusparseSpGEMMreuse_nnz(SYMBOLIC(s), &bytes[1], block[1], &bytes[2], block[2],
                                    &bytes[3], block[3]);
}

static bool analyse(spgemm *s)
{
    size_t bytes[5] = {0};
    void *block[5] = {0};
    const bool is_counted = begin(s) &&
                            !cusparseSpGEMMreuse_workEstimation(SYMBOLIC(s), &bytes[0], NULL) &&
                            take(s, bytes[0], &block[0]) &&
                            !cusparseSpGEMMreuse_workEstimation(SYMBOLIC(s), &bytes[0], block[0]) &&
                            count_entries(s, bytes, block) && take(s, bytes[1], &block[1]) &&
                            take(s, bytes[2], &block[2]) && take(s, bytes[3], &block[3]) &&
                            count_entries(s, bytes, block);
    workspace_return(&s->space, block[0]);
    workspace_return(&s->space, block[1]);
    return is_counted && allocate_result(s) &&
           !cudaMemset(s->c.value, 0, (size_t)s->c.entries * sizeof(double)) &&
           !cusparseSpGEMMreuse_copy(SYMBOLIC(s), &bytes[4], NULL) &&
           take(s, bytes[4], &block[4]) &&
           !cusparseSpGEMMreuse_copy(SYMBOLIC(s), &bytes[4], block[4]);
}

static bool multiply_values(void *state)
{
    const spgemm *s = state;
    return !cusparseSpGEMMreuse_compute(NUMERIC(s));
}

static double time_first(spgemm *s)
{
    return best_seconds(multiply, end, s);
}

static double time_values(spgemm *s)
{
    return analyse(s) ? best_seconds(multiply_values, NULL, s) : INFINITY;
}

static outcome fastest_on(const problem *given, const device_csr *a, const algorithm *list,
                          double (*time)(spgemm *))
{
    outcome best = {INFINITY, 0, "none"};
    for (const algorithm *how = list; how->name; how++) {
        spgemm s = {.handle = given->sparse, .how = how, .a = a};
        const double seconds = time(&s);
        if (seconds < best.seconds)
            best = (outcome){seconds, norm_on_device(given, s.c.value, s.c.entries), how->name};
        end(&s);
        workspace_trim();
    }
    return best;
}

/* Wide indices are the last resort, for more products than narrow ones can count. */
static outcome fastest(const problem *given, const algorithm *list, double (*time)(spgemm *))
{
    const outcome narrow = fastest_on(given, &given->csr, list, time);
    return isfinite(narrow.seconds) ? narrow : fastest_on(given, &given->wide_csr, list, time);
}

outcome square_by_cusparse(const problem *given)
{
    static const algorithm list[] = {{"alg1", CUSPARSE_SPGEMM_ALG1, 0},
                                     {"alg2", CUSPARSE_SPGEMM_ALG2, 1},
                                     {"alg3-0.2", CUSPARSE_SPGEMM_ALG3, 0.2F},
                                     {"alg3-0.05", CUSPARSE_SPGEMM_ALG3, 0.05F},
                                     {0}};
    return fastest(given, list, time_first);
}

outcome square_values_by_cusparse(const problem *given)
{
    static const algorithm list[] = {
        {"default", CUSPARSE_SPGEMM_DEFAULT, 0},
        {"deterministic", CUSPARSE_SPGEMM_CSR_ALG_DETERMINITIC, 0},
        {"nondeterministic", CUSPARSE_SPGEMM_CSR_ALG_NONDETERMINITIC, 0},
        {0}};
    return fastest(given, list, time_values);
}
