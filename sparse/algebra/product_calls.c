/* The public products and sums: their arguments are checked here. */
#include "derivation.h"
#include "product.h"

#include <math.h>
#include <weft/weft_algebra.h>

typedef struct {
    const char *name;
    const weft_matrix *first; /* of the operands that are given */
    wf_failure *failure;
} call;

static call begin_call(const char *name, const weft_matrix *first, weft_matrix **c)
{
    const call self = {name, first, &first->context->failure};
    wf_enter(first->context);
    if (!c)
        wf_fail(self.failure, WEFT_BAD_ARGUMENT, "%s: c is NULL", name);
    return self;
}

static wf_number check_factor(call self, const char *name, weft_complex factor)
{
    if (!isfinite(factor.re) || !isfinite(factor.im))
        wf_fail(self.failure, WEFT_BAD_ARGUMENT, "%s: %s is not finite", self.name, name);
    if (factor.im != 0 && !wf_is_complex(self.first->type))
        wf_fail(self.failure, WEFT_BAD_ARGUMENT, "%s: real matrices need a real %s", self.name,
                name);
    return (wf_number){factor.re, factor.im};
}

/* Collective. */
static void check_operand(call self, const char *name, const weft_matrix *operand)
{
    weft_context *context = self.first->context;
    if (operand && operand->context != context)
        wf_fail(self.failure, WEFT_BAD_ARGUMENT,
                "%s: %s belongs to another context, or was made asynchronously", self.name, name);
    if (operand && operand->type != self.first->type)
        wf_fail(self.failure, WEFT_BAD_ARGUMENT, "%s: %s has another type than a", self.name, name);
    if (!wf_ranks_same(context, operand != NULL))
        wf_fail(self.failure, WEFT_BAD_ARGUMENT, "%s: %s is NULL on some ranks only", self.name,
                name);
}

static void check_shape(call self, const char *name, const weft_matrix *operand, int64_t rows,
                        int64_t cols)
{
    if (operand && (operand->rows.size != rows || operand->cols.size != cols))
        wf_fail(self.failure, WEFT_BAD_ARGUMENT, "%s: %s is %lld x %lld, but must be %lld x %lld",
                self.name, name, (long long)operand->rows.size, (long long)operand->cols.size,
                (long long)rows, (long long)cols);
}

weft_status weft_matrix_product_complex(weft_complex alpha, weft_matrix *a, weft_matrix *b,
                                        weft_complex beta, weft_matrix *d, weft_matrix **c)
{
    if (!a && !b && !d)
        return wf_refuse("weft_matrix_product: a, b and d are all NULL");
    const call self = begin_call("weft_matrix_product", a ? a : b ? b : d, c);
    weft_context *context = self.first->context;
    if (!a != !b)
        wf_fail(self.failure, WEFT_BAD_ARGUMENT, "%s: %s is NULL", self.name, a ? "b" : "a");
    const wf_number of_product = check_factor(self, "alpha", alpha);
    const wf_number of_d = check_factor(self, "beta", beta);
    check_operand(self, "b", b);
    check_operand(self, "d", d);
    if (a && b) {
        check_shape(self, "b", b, a->cols.size, b->cols.size);
        check_shape(self, "d", d, a->rows.size, b->cols.size);
    }
    return wf_deliver_derived(context, wf_matrix_product(context, of_product, a, b, of_d, d), c);
}

weft_status weft_matrix_product(double alpha, weft_matrix *a, weft_matrix *b, double beta,
                                weft_matrix *d, weft_matrix **c)
{
    return weft_matrix_product_complex((weft_complex){alpha, 0}, a, b, (weft_complex){beta, 0}, d,
                                       c);
}

weft_status weft_matrix_sum_complex(weft_complex alpha, weft_matrix *a, weft_complex beta,
                                    weft_matrix *b, weft_matrix **c)
{
    if (!a && !b)
        return wf_refuse("weft_matrix_sum: a and b are both NULL");
    const call self = begin_call("weft_matrix_sum", a ? a : b, c);
    weft_context *context = self.first->context;
    const wf_number of_a = check_factor(self, "alpha", alpha);
    const wf_number of_b = check_factor(self, "beta", beta);
    check_operand(self, "a", a);
    check_operand(self, "b", b);
    check_shape(self, "b", b, self.first->rows.size, self.first->cols.size);
    return wf_deliver_derived(context, wf_matrix_sum(context, of_a, a, of_b, b), c);
}

weft_status weft_matrix_sum(double alpha, weft_matrix *a, double beta, weft_matrix *b,
                            weft_matrix **c)
{
    return weft_matrix_sum_complex((weft_complex){alpha, 0}, a, (weft_complex){beta, 0}, b, c);
}
