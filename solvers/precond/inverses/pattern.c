/* Patterns are found on the matrix scaled to a unit diagonal, so that units do not matter. */
#include "pattern.h"

#include "algebra/product.h"
#include "algebra/transpose.h"
#include "local_systems.h"
#include "strong.h"

#include <math.h>

/* Of the factors of a product, which a dense row and column would otherwise fill. */
enum { LONGEST_FULL_ROW = 2 * WF_LONGEST_INVERSE_ROW };

static const wf_number one = {1, 0}, zero = {0, 0};

/* The strong entries, plus their conjugate transpose unless they are Hermitian. */
static weft_matrix *strong_part(const wf_preconditioner *pc, double filter, bool is_lower)
{
    weft_matrix *strong =
        wf_strong_entries(pc->matrix, (wf_strength){.type = pc->type,
                                                    .is_scaled = true,
                                                    .filter = filter,
                                                    .is_lower = is_lower && !pc->is_unsymmetric});
    if (strong && pc->is_unsymmetric) {
        weft_matrix *transpose = wf_matrix_transpose(strong, WEFT_CONJUGATE_TRANSPOSE);
        weft_matrix *sum = wf_matrix_sum(strong->context, one, strong, one, transpose);
        weft_matrix_destroy(transpose);
        weft_matrix_destroy(strong);
        strong = wf_detach(sum, is_lower);
    }
    return wf_shorten_rows(strong, is_lower ? WF_LONGEST_INVERSE_ROW : LONGEST_FULL_ROW);
}

weft_matrix *wf_power_pattern(const wf_preconditioner *pc)
{
    const int64_t degree = pc->options->degree ? pc->options->degree : 1;
    weft_matrix *strong = strong_part(pc, pc->options->filter, degree == 1);
    weft_matrix *power = strong ? wf_matrix_retain(strong) : NULL;
    for (int64_t k = 2; k <= degree && power; k++) {
        weft_matrix *product = wf_matrix_product(power->context, one, power, strong, zero, NULL);
        weft_matrix_destroy(power);
        power = wf_shorten_rows(wf_detach(product, k == degree),
                                k == degree ? WF_LONGEST_INVERSE_ROW : LONGEST_FULL_ROW);
    }
    weft_matrix_destroy(strong);
    return power;
}

/* An iteration reads A, G and G^H. On the gallery's systems, the first filter leaves G a third to a
 * half of its entries for a tenth to a quarter more iterations. One that leaves far less has cut
 * into the typical couplings. */
weft_matrix *wf_thrifty_pattern(const wf_preconditioner *pc)
{
    static const double filters[] = {0.03, 0.01, 0.003}, least_share = 0.2;
    const int64_t rows = pc->matrix->rows.size;
    const double below_diagonal = (double)(pc->matrix->all_entries - rows) / 2;
    for (size_t k = 0; k < sizeof filters / sizeof *filters; k++) {
        weft_matrix *pattern = strong_part(pc, filters[k], true);
        if (!pattern ||
            (double)(pattern->all_entries - rows) > fmax(0, least_share * below_diagonal))
            return pattern;
        weft_matrix_destroy(pattern);
    }
    return strong_part(pc, 0, true);
}

/* G A is 0 on G's pattern, and elsewhere the gradient of Kaporin's condition number (Janna and
 * Ferronato, 2011). Its largest entries join the pattern, and replace those that have dwindled to
 * a thousandth of them. Destroys `g`. */
static weft_matrix *grow(weft_matrix *g, weft_matrix *strong, int64_t longest)
{
    const wf_number seniority = {1e3, 0};
    wf_local_systems systems;
    wf_local_systems_create(&systems, strong, NULL, g, NULL);
    wf_local_systems_solve(&systems, 1);
    wf_local_systems_destroy(&systems);
    weft_matrix *merit = wf_matrix_product(g->context, one, g, strong, seniority, g);
    weft_matrix_destroy(g);
    return wf_shorten_rows(wf_detach(merit, true), longest);
}

weft_matrix *wf_adaptive_pattern(const wf_preconditioner *pc)
{
    enum { USUAL_STEPS = 5, ADDED_PER_STEP = 3 };
    const int64_t steps = pc->options->degree ? pc->options->degree : USUAL_STEPS;
    weft_matrix *strong = strong_part(pc, pc->options->filter, false);
    weft_matrix *g = wf_strong_entries(strong, (wf_strength){.type = pc->type, .filter = INFINITY});
    for (int64_t step = 1; step <= steps && g; step++) {
        const int64_t longest = 1 + step * ADDED_PER_STEP;
        g = grow(g, strong, longest < WF_LONGEST_INVERSE_ROW ? longest : WF_LONGEST_INVERSE_ROW);
    }
    weft_matrix_destroy(strong);
    return g;
}
