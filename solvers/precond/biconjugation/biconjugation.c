#include "biconjugation.h"

#include "../prepare/scaling.h"
#include "basis.h"

/* A pivot is bad if it is lost in rounding, or is tiny beside the entries that it divides. */
static const double least_pivot = 1e-13, least_pivot_ratio = 1e-6;

typedef struct {
    const wf_rows *a;
    wf_rows transposed;
    bool is_hermitian;
    wf_basis z, y;
    wf_accumulator image;
    double complex *pivot;
    double *shift; /* of each diagonal entry */
} process;

static double largest_of(const wf_accumulator *v)
{
    double largest = 0;
    for (int64_t k = 0; k < v->count; k++) {
        const double size = wf_rough_abs(v->value[v->index[k]]);
        largest = size > largest ? size : largest;
    }
    return largest;
}

static bool is_hermitian(process *p, double asymmetry)
{
    const wf_rows *a = p->a, *t = &p->transposed;
    for (int64_t i = 0; i < a->count; i++) {
        wf_accumulator_clear(&p->image);
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            wf_accumulate(&p->image, a->column[k], a->value[k]);
        for (int64_t k = t->start[i]; k < t->start[i + 1]; k++)
            wf_accumulate(&p->image, t->column[k], -conj(t->value[k]));
        if (largest_of(&p->image) > asymmetry)
            return false;
    }
    return true;
}

/* image = v_i^T (B + shifts), with v_i conjugated if the matrix is Hermitian */
static void find_image(process *p, const wf_rows *v, int64_t i, const wf_rows *b)
{
    wf_accumulator_clear(&p->image);
    for (int64_t at = v->start[i]; at < v->start[i + 1]; at++) {
        const int64_t row = v->column[at];
        const double complex weight = p->is_hermitian ? conj(v->value[at]) : v->value[at];
        wf_accumulate(&p->image, row, weight * p->shift[row]);
        for (int64_t k = b->start[row]; k < b->start[row + 1]; k++)
            wf_accumulate(&p->image, b->column[k], weight * b->value[k]);
    }
}

/* image . z_i. A bad one is mended by a shift of entry (i, i), which no earlier vector has met. It
 * has the sign of the pivot before, so that a semidefinite matrix gets a definite inverse. */
static double complex find_pivot(process *p, int64_t i)
{
    const wf_rows *z = &p->z.vectors;
    double complex pivot = 0;
    for (int64_t at = z->start[i]; at < z->start[i + 1]; at++)
        pivot += p->image.value[z->column[at]] * z->value[at];
    const double largest = largest_of(&p->image);
    if (wf_rough_abs(pivot) <= fmax(least_pivot, least_pivot_ratio * largest)) {
        p->shift[i] = copysign(fmax(1, largest), i > 0 ? creal(p->pivot[i - 1]) : 1);
        wf_accumulate(&p->image, i, p->shift[i]);
    }
    return (p->is_hermitian ? creal(pivot) : pivot) + p->shift[i];
}

static void take_step(process *p, int64_t i, double fill)
{
    const double entries = (double)(p->a->start[i + 1] - p->a->start[i]);
    const int64_t most = (int64_t)fmin((double)i, (1 + fill) * entries / 2);
    wf_basis_add_vector(&p->z, i, most);
    if (!p->is_hermitian)
        wf_basis_add_vector(&p->y, i, most);
    if (p->z.failure->status)
        return;
    find_image(p, p->is_hermitian ? &p->z.vectors : &p->y.vectors, i, p->a);
    p->pivot[i] = find_pivot(p, i);
    wf_basis_add_test(&p->z, i, &p->image, p->pivot[i]);
    if (!p->is_hermitian) {
        find_image(p, &p->z.vectors, i, &p->transposed);
        wf_basis_add_test(&p->y, i, &p->image, p->pivot[i]);
    }
}

/* Takes the vectors from the basis, as those of the matrix before it was scaled. */
static wf_rows take_unscaled(wf_basis *basis, const double *scale)
{
    const wf_rows v = basis->vectors;
    basis->vectors = (wf_rows){0};
    for (int64_t i = 0; i < v.count; i++)
        for (int64_t at = v.start[i]; at < v.start[i + 1]; at++)
            v.value[at] *= scale[v.column[at]] / scale[i];
    return v;
}

static wf_conjugates conclude(process *p, const wf_scaling *scaling)
{
    wf_conjugates result = {.is_hermitian = p->is_hermitian,
                            .z = take_unscaled(&p->z, scaling->column),
                            .y = take_unscaled(&p->y, scaling->row),
                            .pivot = p->pivot};
    p->pivot = NULL;
    for (int64_t i = 0; i < p->a->count; i++) {
        result.pivot[i] = result.pivot[i] / scaling->row[i] / scaling->column[i];
        result.shift = fmax(result.shift, fabs(p->shift[i]));
    }
    return result;
}

wf_conjugates wf_biconjugate(wf_rows *a, wf_conjugation_rule rule, wf_failure *failure)
{
    if (failure->status)
        return (wf_conjugates){0};
    const int64_t order = a->count;
    wf_scaling scaling = wf_equilibrate(a, failure);
    if (!failure->status)
        wf_scale_rows(a, &scaling);
    process p = {.a = a,
                 .transposed = wf_rows_transposed(a, failure),
                 .z = wf_basis_create(order, rule.drop, failure),
                 .image = wf_accumulator_create(order, failure),
                 .pivot = wf_allocate(failure, order, sizeof(double complex)),
                 .shift = wf_allocate(failure, order, sizeof(double))};
    p.is_hermitian = !failure->status && is_hermitian(&p, rule.asymmetry);
    if (p.is_hermitian)
        wf_rows_destroy(&p.transposed);
    else
        p.y = wf_basis_create(order, rule.drop, failure);
    for (int64_t i = 0; i < order && !failure->status; i++)
        take_step(&p, i, rule.fill);

    const wf_conjugates result = failure->status ? (wf_conjugates){0} : conclude(&p, &scaling);
    wf_scaling_destroy(&scaling);
    wf_rows_destroy(&p.transposed);
    wf_basis_destroy(&p.z);
    wf_basis_destroy(&p.y);
    wf_accumulator_destroy(&p.image);
    free(p.pivot);
    free(p.shift);
    return result;
}

void wf_conjugates_destroy(wf_conjugates *conjugates)
{
    wf_rows_destroy(&conjugates->z);
    wf_rows_destroy(&conjugates->y);
    free(conjugates->pivot);
}
