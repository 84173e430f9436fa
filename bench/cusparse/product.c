#include "product.h"

#include "device.h"
#include "support.h"

#include <cusparse.h>
#include <stdlib.h>

enum { SLICE_ROWS = 32, MOST_SLOTS_PER_ENTRY = 3 };

static const struct {
    const char *name;
    cusparseSpMVAlg_t algorithm;
} kinds[PRODUCT_KINDS] = {
    [CSR_ALG1] = {"csr-alg1", CUSPARSE_SPMV_CSR_ALG1},
    [CSR_ALG2] = {"csr-alg2", CUSPARSE_SPMV_CSR_ALG2},
    [SLICED_ELL] = {"sliced-ell", CUSPARSE_SPMV_SELL_ALG1},
};

static const double one = 1, zero = 0;

struct device_product {
    product_kind kind;
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    void *start, *column, *value, *workspace;
};

/* A sliced matrix has CSR's three arrays too, with a start for each slice. */
static void upload_arrays(const host_matrix *a, device_product *product)
{
    const int64_t entries = a->start[a->rows];
    product->start = device_narrowed(a->start, a->rows + 1);
    product->column = device_narrowed(a->column, entries);
    product->value = device_copy_of(a->value, entries, sizeof *a->value);
}

static void store_csr(const host_matrix *a, device_product *product)
{
    upload_arrays(a, product);
    CHECK(cusparseCreateCsr(&product->matrix, a->rows, a->rows, a->start[a->rows], product->start,
                            product->column, product->value, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
}

/* The slots that a slice takes, with each of its rows padded to the longest. */
static int64_t slots_in_slice(const host_matrix *a, int64_t slice)
{
    int64_t longest = 0;
    for (int64_t i = slice * SLICE_ROWS; i < (slice + 1) * SLICE_ROWS && i < a->rows; i++)
        if (longest < a->start[i + 1] - a->start[i])
            longest = a->start[i + 1] - a->start[i];
    return longest * SLICE_ROWS;
}

static bool store_sliced_ell(const host_matrix *a, device_product *product)
{
    const int64_t entries = a->start[a->rows], slices = (a->rows + SLICE_ROWS - 1) / SLICE_ROWS;
    int64_t slots = 0;
    for (int64_t s = 0; s < slices; s++)
        slots += slots_in_slice(a, s);
    if (slots > MOST_SLOTS_PER_ENTRY * entries || slots > INT32_MAX)
        return false;

    host_matrix sliced = host_matrix_allocate(slices, slots);
    for (int64_t s = 0; s < slices; s++)
        sliced.start[s + 1] = sliced.start[s] + slots_in_slice(a, s);
    for (int64_t slot = 0; slot < slots; slot++)
        sliced.column[slot] = -1; /* cuSPARSE's mark for padding */
    for (int64_t i = 0; i < a->rows; i++) {
        int64_t slot = sliced.start[i / SLICE_ROWS] + i % SLICE_ROWS;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++, slot += SLICE_ROWS) {
            sliced.column[slot] = a->column[k];
            sliced.value[slot] = a->value[k];
        }
    }
    upload_arrays(&sliced, product);
    host_matrix_free(&sliced);
    CHECK(cusparseCreateSlicedEll(&product->matrix, a->rows, a->rows, entries, slots, SLICE_ROWS,
                                  product->start, product->column, product->value,
                                  CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                  CUDA_R_64F));
    return true;
}

static void analyse(device_product *product, int64_t rows)
{
    const cusparseSpMVAlg_t algorithm = kinds[product->kind].algorithm;
    /* The analysis wants vectors; each product brings its own. */
    double *x = device_allocate(rows, sizeof *x), *y = device_allocate(rows, sizeof *y);
    size_t bytes;
    CHECK(cusparseCreate(&product->handle));
    CHECK(cusparseCreateDnVec(&product->x, rows, x, CUDA_R_64F));
    CHECK(cusparseCreateDnVec(&product->y, rows, y, CUDA_R_64F));
    CHECK(cusparseSpMV_bufferSize(product->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                                  product->matrix, product->x, &zero, product->y, CUDA_R_64F,
                                  algorithm, &bytes));
    product->workspace = device_allocate((int64_t)bytes, 1);
    CHECK(cusparseSpMV_preprocess(product->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                                  product->matrix, product->x, &zero, product->y, CUDA_R_64F,
                                  algorithm, product->workspace));
    CHECK(cudaDeviceSynchronize());
    device_free(x);
    device_free(y);
}

device_product *product_create(const host_matrix *a, product_kind kind)
{
    if (a->start[a->rows] > INT32_MAX)
        fail("the matrix has too many entries for 32-bit indices");
    device_product *product = allocate(1, sizeof *product);
    product->kind = kind;
    if (kind != SLICED_ELL) {
        store_csr(a, product);
    } else if (!store_sliced_ell(a, product)) {
        free(product);
        return NULL;
    }
    analyse(product, a->rows);
    return product;
}

void product_destroy(device_product *product)
{
    if (!product)
        return;
    CHECK(cusparseDestroyDnVec(product->x));
    CHECK(cusparseDestroyDnVec(product->y));
    CHECK(cusparseDestroySpMat(product->matrix));
    CHECK(cusparseDestroy(product->handle));
    device_free(product->start);
    device_free(product->column);
    device_free(product->value);
    device_free(product->workspace);
    free(product);
}

const char *product_name(const device_product *product)
{
    return kinds[product->kind].name;
}

void product_apply(const device_product *product, double *x, double *y)
{
    CHECK(cusparseDnVecSetValues(product->x, x));
    CHECK(cusparseDnVecSetValues(product->y, y));
    CHECK(cusparseSpMV(product->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, product->matrix,
                       product->x, &zero, product->y, CUDA_R_64F, kinds[product->kind].algorithm,
                       product->workspace));
}
