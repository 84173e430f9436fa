/* Every factorisation here is ILU(0), of the matrix itself or of a prepared copy with fill. */
#include "incomplete.h"

#include "../block_size.h"
#include "../prepare/prepare.h"
#include "algebra/lone_pattern.h"
#include "findings.h"

#include <string.h>

static const double usual_drop = 1e-3;
static const double first_shift = 1e-3, shift_growth = 4, last_shift = 2e3;

typedef struct {
    wf_prepared prepared;
    wf_array *permuted[2]; /* r and z in the prepared matrix's numbering */
    wf_factors factors;
} incomplete;

static bool is_named(const wf_preconditioner *pc, const char *name)
{
    return strcmp(pc->name, name) == 0;
}

static bool is_by_threshold(const wf_preconditioner *pc)
{
    return is_named(pc, "ilut") || is_named(pc, "ict");
}

wf_elimination wf_elimination_of(const wf_preconditioner *pc)
{
    return (wf_elimination){.updates = is_named(pc, "sgs")    ? WF_UPDATE_NONE
                                       : is_named(pc, "dilu") ? WF_UPDATE_DIAGONAL
                                                              : WF_UPDATE_ALL,
                            .is_definite = is_named(pc, "ic") || is_named(pc, "ict")};
}

static bool has_fill(const wf_preconditioner *pc)
{
    return is_by_threshold(pc) ||
           (pc->options->levels > 0 && wf_elimination_of(pc).updates == WF_UPDATE_ALL);
}

bool wf_allows_red_black(const wf_preconditioner *pc)
{
    const wf_options *options = pc->options;
    const bool has_dense_row = pc->matrix->longest_row > WF_LONGEST_SPARSE_ROW;
    return wf_chose(options->ordering, "auto") && options->block_size <= 1 && !has_fill(pc) &&
           !(has_dense_row && pc->matrix->context->on_gpu) && !wf_chose(options->matching, "on") &&
           !wf_chose(options->coupling, "none");
}

typedef struct {
    bool has_zeros, has_weak_dense_row;
} pivot_survey;

static pivot_survey survey_pivots(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    wf_array *findings = wf_findings_create(context);
    WF_RECORD(context->now, survey_pivots, wf_variant_of(matrix->type), &matrix->rows.count,
              .start = matrix->start, .column = matrix->column, .value = matrix->value,
              WF_COLUMNS(&matrix->cols, matrix->ghost), .findings = findings);
    const wf_found found = wf_findings_take(context, findings);
    wf_array_destroy(findings);
    return (pivot_survey){found.has_conflict,
                          wf_ranks_max(context, wf_total(context, &found.count)) > 0};
}

static bool may_match(const wf_preconditioner *pc, int block)
{
    const wf_options *options = pc->options;
    if (wf_elimination_of(pc).is_definite || wf_chose(options->matching, "off"))
        return false;
    /* Blocks exchange rows within their pivots, and a matching would break them up. */
    return wf_chose(options->matching, "on") ||
           (!wf_chose(options->ordering, "natural") && block == 1);
}

static wf_preparation plan(const wf_preconditioner *pc)
{
    const wf_options *options = pc->options;
    int block = (int)options->block_size;
    if (block == 0)
        block =
            has_fill(pc) || wf_chose(options->matching, "on") ? 1 : wf_find_block_size(pc->matrix);
    return (wf_preparation){.is_hermitian = wf_elimination_of(pc).is_definite,
                            .matches = may_match(pc, block) &&
                                       (wf_chose(options->matching, "on") || is_by_threshold(pc)),
                            .reorders =
                                wf_chose(options->ordering, "rcm") ||
                                (wf_chose(options->ordering, "auto") && is_by_threshold(pc)),
                            .block_size = block,
                            .levels = has_fill(pc) ? (int)options->levels : 0,
                            .by_threshold = is_by_threshold(pc),
                            .drop = options->drop < 0 ? usual_drop : options->drop,
                            .fill = wf_fill_limit(options),
                            .is_exact = wf_chose(options->ordering, "natural")};
}

/* Colours give a GPU its parallelism. A core gains more from the given order's locality and
 * convergence. Fill was chosen for that order, and it usually fills a diagonal's zeros in time. */
static wf_ordering choose_ordering(wf_preconditioner *pc, wf_preparation how, pivot_survey pivots)
{
    const char *choice = pc->options->ordering;
    const weft_context *context = pc->matrix->context;
    if (wf_chose(choice, "natural")) {
        pc->ordering = "natural";
        return WF_NATURAL;
    }
    if (wf_chose(choice, "multicolour") ||
        (context->on_gpu && !how.reorders && !has_fill(pc) && !pivots.has_zeros)) {
        pc->ordering = "multicolour";
        const bool may_lead = wf_elimination_of(pc).is_definite || !pivots.has_weak_dense_row;
        return may_lead ? WF_DENSE_FIRST : WF_MULTICOLOUR;
    }
    pc->ordering = how.reorders ? "rcm" : "natural-in-lanes";
    return WF_NATURAL_IN_LANES;
}

/* A growing multiple of the diagonal is added until all pivots are good (Manteuffel, 1980). */
int64_t wf_eliminate_with_shifts(wf_preconditioner *pc, const wf_factors *factors,
                                 wf_elimination how)
{
    int64_t bad_row;
    while ((bad_row = wf_factors_eliminate(factors, pc->factor, how)) >= 0) {
        how.shift = how.shift > 0 ? how.shift * shift_growth : first_shift;
        if (how.shift > last_shift || wf_failed(pc->matrix->context))
            return bad_row;
    }
    pc->shift = how.shift;
    return -1;
}

static bool eliminate(wf_preconditioner *pc)
{
    const incomplete *self = pc->self;
    const int64_t bad_row = wf_eliminate_with_shifts(pc, &self->factors, wf_elimination_of(pc));
    if (bad_row >= 0)
        pc->bad_row = wf_look_up_row(self->factors.matrix, self->prepared.row, bad_row);
    return bad_row < 0;
}

static bool analyse(wf_preconditioner *pc, wf_preparation how, pivot_survey pivots)
{
    incomplete *self = pc->self;
    weft_matrix *matrix = pc->matrix;
    weft_context *context = matrix->context;
    if (how.matches || how.reorders || has_fill(pc) ||
        (pc->options->block_size && !wf_has_blocks(matrix, how.block_size))) {
        self->prepared = wf_prepare(matrix, how, pc->type);
        matrix = self->prepared.matrix;
        if (!matrix)
            return false;
        const wf_shuffle *const moves[2] = {self->prepared.in, self->prepared.out};
        for (int k = 0; k < 2; k++)
            if (moves[k])
                self->permuted[k] =
                    wf_array_create(context, &matrix->rows.count, wf_size_of(pc->type));
    }
    pc->block_size = how.block_size;
    pc->is_unsymmetric = how.matches || is_named(pc, "ilut");
    wf_factors_create(&self->factors, matrix, pc->type, how.block_size,
                      choose_ordering(pc, how, pivots), !wf_chose(pc->options->coupling, "none"));
    return !wf_failed(context);
}

static bool refresh(wf_preconditioner *pc)
{
    const wf_prepared *prepared = &((const incomplete *)pc->self)->prepared;
    if (prepared->matrix)
        wf_record_shuffle(pc->matrix->context->now, prepared->values, pc->matrix->value,
                          prepared->matrix->value);
    return eliminate(pc);
}

static void destroy(wf_preconditioner *pc)
{
    incomplete *self = pc->self;
    wf_factors_destroy(&self->factors);
    WF_DESTROY(self->permuted[0], self->permuted[1]);
    wf_prepared_destroy(&self->prepared);
}

/* A matching harms many matrices whose zeros the elimination fills, so it waits for a bad pivot. */
static bool create(wf_preconditioner *pc)
{
    incomplete *self = pc->self;
    wf_preparation how = plan(pc);
    const pivot_survey pivots = survey_pivots(pc->matrix);
    if (!analyse(pc, how, pivots))
        return false;
    if (pivots.has_zeros && !how.matches && may_match(pc, how.block_size)) {
        if (wf_factors_eliminate(&self->factors, pc->factor, wf_elimination_of(pc)) < 0)
            return true;
        destroy(pc);
        *self = (incomplete){0};
        how.matches = true;
        if (!analyse(pc, how, pivots))
            return false;
    }
    return eliminate(pc);
}

static void apply(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z)
{
    const incomplete *self = pc->self;
    const wf_prepared *prepared = &self->prepared;
    if (prepared->in)
        wf_record_shuffle(graph, prepared->in, r, self->permuted[0]);
    wf_factors_solve(graph, &self->factors, factor, prepared->in ? self->permuted[0] : r,
                     prepared->out ? self->permuted[1] : z);
    if (prepared->out)
        wf_record_shuffle(graph, prepared->out, self->permuted[1], z);
}

static const wf_preconditioner_kind incomplete_kind = {.size = sizeof(incomplete),
                                                       .create = create,
                                                       .refresh = refresh,
                                                       .destroy = destroy,
                                                       .apply = apply};

static bool make(wf_preconditioner *pc)
{
    if (wf_chose(pc->options->coupling, "gather") && !wf_is_lone_lane(pc->matrix->context))
        return wf_try_kind(pc, &wf_gathered);
    return (wf_allows_red_black(pc) && wf_try_kind(pc, &wf_red_black)) ||
           wf_try_kind(pc, &incomplete_kind);
}

const wf_named_preconditioner wf_incomplete_family[] = {
    {"ilu", make},  {"ic", make},  {"ilut", make}, {"ict", make},
    {"dilu", make}, {"sgs", make}, {NULL, NULL}};
