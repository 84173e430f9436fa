/* The product of a matrix and a vector, as operations of a graph. */
#pragma once

#include "halo.h"
#include "matrix.h"

/* The values of a matrix in its storage, in one type, with the buffers of a product. */
typedef struct {
    const weft_matrix *matrix;
    weft_type type;
    wf_array *main, *remainder;
    wf_array *segment_sum;
    wf_halo_buffers halo;
} wf_operator;

/* y = alpha A x + beta diag(d) v. No `v` means y, and no `d` means ones; with beta = 0 neither is
 * read. `v` may be x. If `w` is given, `dots` (two wf_number) gets w^H y and y^H y. */
typedef struct {
    wf_number alpha;
    const wf_array *x;
    wf_number beta;
    const wf_array *d, *v;
    wf_array *y;
    const wf_array *w;
    wf_array *dots;
} wf_product;

/* The matrix's own values. The first call analyses it. NULL on failure. */
const wf_operator *wf_exact_operator(weft_matrix *matrix);

/* `factor` times the values of a double-precision operator, rounded to single precision. */
wf_operator wf_operator_narrow(const wf_operator *exact, double factor);

/* The same into the arrays that `narrowed` has, after the values changed but not the storage. */
void wf_operator_renarrow(wf_operator *narrowed, const wf_operator *exact, double factor);

void wf_operator_add_buffers(wf_operator *a);
void wf_operator_destroy(wf_operator *a);

void wf_record_product(wf_graph *graph, const wf_operator *a, wf_product product);

/* The same for A = diag(`diagonal`), or the identity if that is NULL, and a product with no `d` or
 * `v`. x and the diagonal may be y. */
void wf_record_combination(wf_graph *graph, weft_type type, const wf_extent *count,
                           const wf_array *diagonal, wf_product product);

/* r = b - A x, as if in twice the precision, and several times slower than a product. It takes the
 * ghosts from the exact operator's last product, which must have been with this x. */
void wf_record_exact_residual(const weft_matrix *matrix, const wf_array *b, const wf_array *x,
                              wf_array *r);
