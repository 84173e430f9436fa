/* The sparse approximate inverses: ainv, fsai, afsai and isai. */
#include "../incomplete/incomplete.h"
#include "factorised.h"
#include "pattern.h"
#include "symmetry.h"

static bool has_plain_pattern(const wf_options *options)
{
    return options->degree <= 1 && options->filter == 0;
}

static bool create_static(wf_preconditioner *pc)
{
    return wf_factorised_create(pc, wf_power_pattern(pc), NULL);
}

static bool create_thrifty(wf_preconditioner *pc)
{
    return wf_factorised_create(pc, wf_thrifty_pattern(pc), NULL);
}

static bool create_adaptive(wf_preconditioner *pc)
{
    return wf_factorised_create(pc, wf_adaptive_pattern(pc), NULL);
}

#define FACTORISED_KIND(create_)                                                                   \
    {                                                                                              \
        .size = sizeof(wf_factorised), .create = (create_), .refresh = wf_factorised_refresh,      \
        .destroy = wf_factorised_destroy, .apply = wf_factorised_apply                             \
    }

static const wf_preconditioner_kind static_kind = FACTORISED_KIND(create_static),
                                    thrifty_kind = FACTORISED_KIND(create_thrifty),
                                    adaptive_kind = FACTORISED_KIND(create_adaptive);

static void choose_form(wf_preconditioner *pc, const char *hermitian, const char *unsymmetric)
{
    pc->is_unsymmetric = !wf_matrix_seems_hermitian(pc->matrix, pc->options);
    pc->name = pc->is_unsymmetric ? unsymmetric : hermitian;
}

/* In red-black order, on the matrix's own pattern, G = [I 0; -F R^-1 I] with the diagonal of the
 * Schur complement. That is the red-black form, which costs half as much to apply. */
static bool make_fsai_of(wf_preconditioner *pc, const wf_preconditioner_kind *kind)
{
    choose_form(pc, "fsai", "fsai-unsymmetric");
    return (has_plain_pattern(pc->options) && wf_allows_red_black(pc) &&
            wf_try_kind(pc, &wf_red_black)) ||
           wf_try_kind(pc, kind);
}

static bool make_fsai(wf_preconditioner *pc)
{
    return make_fsai_of(pc, &static_kind);
}

static bool make_ainv(wf_preconditioner *pc)
{
    return make_fsai_of(pc, has_plain_pattern(pc->options) ? &thrifty_kind : &static_kind);
}

static bool make_afsai(wf_preconditioner *pc)
{
    choose_form(pc, "afsai", "afsai-unsymmetric");
    return wf_try_kind(pc, &adaptive_kind);
}

static bool make_isai(wf_preconditioner *pc)
{
    choose_form(pc, "isai", "isai-unsymmetric");
    return wf_try_kind(pc, &wf_isai);
}

const wf_named_preconditioner wf_inverse_family[] = {{"ainv", make_ainv},
                                                     {"fsai", make_fsai},
                                                     {"afsai", make_afsai},
                                                     {"isai", make_isai},
                                                     {NULL, NULL}};
