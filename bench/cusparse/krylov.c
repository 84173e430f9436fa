#include "krylov.h"

#include "device.h"
#include "timing.h"

#include <math.h>
#include <string.h>

/* Work vectors are padded with zeros to a multiple of this, for xpay(). */
enum { FOLD = 1024 };

static const double one = 1, minus_one = -1, zero = 0;

static int stride(const device_system *s)
{
    return (s->rows + FOLD - 1) / FOLD * FOLD;
}

static double *nth(const device_system *s, double *vectors, int index)
{
    return vectors + (size_t)index * stride(s);
}

static double dot(const device_system *s, const double *x, const double *y)
{
    double sum;
    CHECK(cublasDdot(s->blas, s->rows, x, 1, y, 1, &sum));
    return sum;
}

static double norm(const device_system *s, const double *x)
{
    return sqrt(dot(s, x, x));
}

static void copy(const device_system *s, const double *from, double *to)
{
    CHECK(cublasDcopy(s->blas, s->rows, from, 1, to, 1));
}

static void scale(const device_system *s, double a, double *x)
{
    CHECK(cublasDscal(s->blas, s->rows, &a, x, 1));
}

/* y = a x + y */
static void axpy(const device_system *s, double a, const double *x, double *y)
{
    CHECK(cublasDaxpy(s->blas, s->rows, &a, x, 1, y, 1));
}

/* y = x + a y, for work vectors. cuBLAS does this in one pass only for matrices, so the vectors
 * are folded into matrices wide enough to fill its tiles. */
static void xpay(const device_system *s, const double *x, double a, double *y)
{
    CHECK(cublasDgeam(s->blas, CUBLAS_OP_N, CUBLAS_OP_N, FOLD, stride(s) / FOLD, &one, x, FOLD, &a,
                      y, FOLD, y, FOLD));
}

/* z = D^-1 r */
static void precondition(const device_system *s, const double *r, double *z)
{
    CHECK(cublasDdgmm(s->blas, CUBLAS_SIDE_LEFT, s->rows, 1, r, s->rows, s->inverse_diagonal, 1, z,
                      s->rows));
}

/* In every method a breakdown makes the residual NaN, which ends the loop. */
static int cg(const device_system *s, double *work, double *x)
{
    double *r = work, *z = nth(s, work, 1), *p = nth(s, work, 2), *q = nth(s, work, 3);
    const double goal = RELATIVE_TOLERANCE * norm(s, s->b);
    double rho = 1;
    int iterations = 0;
    copy(s, s->b, r);
    for (; iterations < MOST_ITERATIONS && norm(s, r) > goal; iterations++) {
        const double previous_rho = rho;
        precondition(s, r, z);
        rho = dot(s, r, z);
        /* p = z + beta p, formed in z's memory so that a plain axpy serves. */
        axpy(s, rho / previous_rho, p, z);
        double *const spare = p;
        p = z;
        z = spare;
        product_apply(s->a, p, q);
        const double alpha = rho / dot(s, p, q);
        axpy(s, alpha, p, x);
        axpy(s, -alpha, q, r);
    }
    return iterations;
}

/* Preconditioned on the right, with b as the shadow residual. */
static int bicgstab(const device_system *s, double *work, double *x)
{
    double *r = work, *p = nth(s, work, 1), *v = nth(s, work, 2), *z = nth(s, work, 3);
    double *t = nth(s, work, 4);
    const double goal = RELATIVE_TOLERANCE * norm(s, s->b);
    double rho = 1, alpha = 1, omega = 1;
    int iterations = 0;
    copy(s, s->b, r);
    for (; iterations < MOST_ITERATIONS && norm(s, r) > goal; iterations++) {
        const double previous_rho = rho;
        rho = dot(s, s->b, r);
        axpy(s, -omega, v, p);
        xpay(s, r, (rho / previous_rho) * (alpha / omega), p);

        precondition(s, p, z);
        product_apply(s->a, z, v);
        alpha = rho / dot(s, s->b, v);
        axpy(s, alpha, z, x);
        axpy(s, -alpha, v, r);

        precondition(s, r, z);
        product_apply(s->a, z, t);
        omega = dot(s, t, r) / dot(s, t, t);
        axpy(s, omega, z, x);
        axpy(s, -omega, t, r);
    }
    return iterations;
}

/* GMRES's problem min ||rhs - H y||, which Givens rotations keep triangular. */
typedef struct {
    double column[GMRES_RESTART][GMRES_RESTART + 1];
    double cosine[GMRES_RESTART], sine[GMRES_RESTART];
    double rhs[GMRES_RESTART + 1];
} least_squares;

static void rotate(const least_squares *h, int i, double *vector)
{
    const double upper = vector[i], lower = vector[i + 1];
    vector[i] = h->cosine[i] * upper + h->sine[i] * lower;
    vector[i + 1] = h->cosine[i] * lower - h->sine[i] * upper;
}

/* Afterwards |rhs[j + 1]| is the norm of the residual. */
static void triangulate_column(least_squares *h, int j)
{
    double *column = h->column[j];
    for (int i = 0; i < j; i++)
        rotate(h, i, column);
    const double length = hypot(column[j], column[j + 1]);
    h->cosine[j] = column[j] / length;
    h->sine[j] = column[j + 1] / length;
    rotate(h, j, column);
    rotate(h, j, h->rhs);
}

/* Leaves y in rhs. */
static void back_substitute(least_squares *h, int columns)
{
    for (int j = columns - 1; j >= 0; j--) {
        h->rhs[j] /= h->column[j][j];
        for (int i = 0; i < j; i++)
            h->rhs[i] -= h->column[j][i] * h->rhs[j];
    }
}

/* One pass of classical Gram-Schmidt on basis vector `count`, which gives a column of H. */
static void orthonormalise(const device_system *s, double *basis, int count, double *weights,
                           double *column)
{
    double *v = nth(s, basis, count);
    CHECK(cublasDgemv(s->blas, CUBLAS_OP_T, s->rows, count, &one, basis, stride(s), v, 1, &zero,
                      weights, 1));
    CHECK(cublasDgemv(s->blas, CUBLAS_OP_N, s->rows, count, &minus_one, basis, stride(s), weights,
                      1, &one, v, 1));
    CHECK(cudaMemcpy(column, weights, count * sizeof *column, cudaMemcpyDeviceToHost));
    column[count] = norm(s, v);
    scale(s, 1 / column[count], v);
}

/* Restarted, and preconditioned on the right. */
static int gmres(const device_system *s, double *work, double *x)
{
    double *z = work, *update = nth(s, work, 1), *weights = nth(s, work, 2);
    double *basis = nth(s, work, 3);
    const double goal = RELATIVE_TOLERANCE * norm(s, s->b);
    int iterations = 0;
    while (iterations < MOST_ITERATIONS) {
        product_apply(s->a, x, basis);
        axpy(s, -1, s->b, basis); /* minus the residual */
        least_squares h = {.rhs = {norm(s, basis)}};
        if (!(h.rhs[0] > goal))
            break;
        scale(s, -1 / h.rhs[0], basis);

        int steps = 0;
        for (; steps < GMRES_RESTART && fabs(h.rhs[steps]) > goal; steps++) {
            precondition(s, nth(s, basis, steps), z);
            product_apply(s->a, z, nth(s, basis, steps + 1));
            orthonormalise(s, basis, steps + 1, weights, h.column[steps]);
            triangulate_column(&h, steps);
        }
        iterations += steps;

        back_substitute(&h, steps);
        CHECK(cudaMemcpy(weights, h.rhs, steps * sizeof *weights, cudaMemcpyHostToDevice));
        CHECK(cublasDgemv(s->blas, CUBLAS_OP_N, s->rows, steps, &one, basis, stride(s), weights, 1,
                          &zero, update, 1));
        precondition(s, update, z);
        axpy(s, 1, z, x);
    }
    return iterations;
}

const krylov_method *krylov_find(const char *name)
{
    static const krylov_method methods[] = {
        {"cg", 4, cg},
        {"bicgstab", 5, bicgstab},
        {"gmres", 3 + (GMRES_RESTART + 1), gmres},
    };
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        if (strcmp(name, methods[i].name) == 0)
            return &methods[i];
    return NULL;
}

double *krylov_allocate_work(const krylov_method *method, const device_system *system)
{
    return device_allocate((int64_t)method->work_vectors * stride(system), sizeof(double));
}
