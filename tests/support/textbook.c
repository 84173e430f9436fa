/* Only the residual is followed: x does not affect the count. */
#include "textbook.h"

#include "harness.h"

#include <string.h>

typedef struct {
    const reference *a;
    int64_t n;
    const number *diagonal; /* the preconditioner M */
    long double target;
    int64_t steps;
} iteration;

/* a x + b y */
static number *combine(int64_t n, number a, const number *x, number b, const number *y)
{
    number *sum = scratch(n, sizeof *sum);
    for (int64_t i = 0; i < n; i++)
        sum[i] = a * x[i] + b * y[i];
    return sum;
}

/* M^-1 r */
static number *precondition(const iteration *it, const number *r)
{
    number *z = scratch(it->n, sizeof *z);
    for (int64_t i = 0; i < it->n; i++)
        z[i] = r[i] / it->diagonal[i];
    return z;
}

/* A M^-1 r */
static number *apply(const iteration *it, const number *r)
{
    return reference_multiply(it->a, precondition(it, r));
}

static bool takes_step(iteration *it, const number *r)
{
    if (norm(it->n, r) <= it->target)
        return false;
    expect(++it->steps < 1000, "the textbook method does not converge");
    return true;
}

static void cg(iteration *it, const number *r)
{
    const int64_t n = it->n;
    const number *p = constant_numbers(n, 0);
    number previous_rho = 1;
    while (takes_step(it, r)) {
        const number *z = precondition(it, r);
        const number rho = dot(n, r, z);
        p = combine(n, 1, z, rho / previous_rho, p);
        const number *q = reference_multiply(it->a, p);
        r = combine(n, 1, r, -rho / dot(n, p, q), q);
        previous_rho = rho;
    }
}

/* GCR, which has GMRES's residuals but needs no Hessenberg matrix. */
static void gmres(iteration *it, const number *r)
{
    const int64_t n = it->n;
    const number *basis[TEXTBOOK_RESTART];
    for (int k = 0; takes_step(it, r); k = (k + 1) % TEXTBOOK_RESTART) {
        const number *q = apply(it, r);
        for (int j = 0; j < k; j++)
            q = combine(n, 1, q, -dot(n, basis[j], q) / dot(n, basis[j], basis[j]), basis[j]);
        basis[k] = q;
        r = combine(n, 1, r, -dot(n, q, r) / dot(n, q, q), q);
    }
}

static void bicgstab(iteration *it, const number *r)
{
    const int64_t n = it->n;
    const number *shadow = r, *p = r;
    while (takes_step(it, r)) {
        const number *v = apply(it, p);
        const number rho = dot(n, shadow, r);
        const number alpha = rho / dot(n, shadow, v);
        const number *s = combine(n, 1, r, -alpha, v);
        const number *t = apply(it, s);
        const number omega = dot(n, t, s) / dot(n, t, t);
        r = combine(n, 1, s, -omega, t);
        const number beta = dot(n, shadow, r) / rho * alpha / omega;
        p = combine(n, 1, r, beta, combine(n, 1, p, -omega, v));
    }
}

int64_t textbook_iterations(const char *method, bool with_jacobi, const reference *a,
                            const number *b, double rtol)
{
    number *diagonal = constant_numbers(a->rows, with_jacobi ? 0 : 1);
    for (int64_t k = 0; with_jacobi && k < a->count; k++)
        if (a->entries[k].row == a->entries[k].column)
            diagonal[a->entries[k].row] += a->entries[k].value;

    iteration it = {a, a->rows, diagonal, rtol * norm(a->rows, b), 0};
    if (strncmp(method, "cg", 2) == 0)
        cg(&it, b);
    else if (strcmp(method, "gmres") == 0)
        gmres(&it, b);
    else
        bicgstab(&it, b);
    return it.steps;
}
