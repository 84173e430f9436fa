#include "ladder.h"

#include <math.h>

enum {
    SAMPLES = 4096, /* of each lane */
    /* With fewer rows for each lane, multigrid's set-up takes longer than a one-level solve. */
    LEAST_MULTIGRID_ROWS_ON_GPU = 200000,
    LEAST_MULTIGRID_ROWS_ON_CPU = 10000,
    /* Threshold factors are made on the host. Those of a larger matrix take longer to make than
     * Jacobi takes to try. */
    MOST_ENTRIES_TO_FACTOR_EARLY = 5000000
};

/* Jacobi-CG on rows with this much slack needs about as long as multigrid's set-up and solve. */
static const double slack_on_gpu = 0.005, slack_on_cpu = 0.02;
static const double most_weak_rows = 0.01;
/* Diffusion opposes the diagonal with all its entries, elasticity with over half, a mass with none.
 */
static const double least_elliptic = 0.45, most_mass_like = 0.1;
static const double first_drop = 1e-4, first_fill = 10, last_drop = 1e-7;
/* The strongest factors may take this many updates, which is the rows times a line's length
 * squared. */
static const double most_updates = 1e9;

static wf_character read_character(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    wf_extent samples = matrix->rows.count;
    FOR_LANES (lane, context)
        samples.of[lane] = samples.of[lane] < SAMPLES ? samples.of[lane] : SAMPLES;
    wf_character character = {0};
    wf_array *found = wf_array_record(context, sizeof character);
    WF_RECORD(context->direct, read_character, wf_variant_of(matrix->type), &samples,
              .rows = &matrix->rows.count, .samples = &samples, .start = matrix->start,
              .column = matrix->column, .value = matrix->value,
              .slack = context->on_gpu ? slack_on_gpu : slack_on_cpu, .found = found);
    wf_array_peek(context, found, sizeof character, &character);
    wf_array_destroy(found);
    return character;
}

static void add(wf_ladder *ladder, const char *pc, bool is_hermitian)
{
    ladder->rungs[ladder->count++] = (wf_rung){pc, true, is_hermitian, 0, 0, false};
}

static bool is_large(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    const int64_t lanes = wf_ranks_sum(context, context->lanes);
    return matrix->rows.size >=
           lanes * (context->on_gpu ? LEAST_MULTIGRID_ROWS_ON_GPU : LEAST_MULTIGRID_ROWS_ON_CPU);
}

/* The rungs that cost no more memory than a few copies of the matrix. */
static void add_light_rungs(wf_ladder *ladder, const weft_matrix *matrix, bool is_hermitian,
                            bool must_be_hermitian)
{
    const wf_character rows = read_character(matrix);
    const bool is_elliptic = rows.opposing >= least_elliptic || matrix->modes > 0;
    const char *one_level = matrix->context->on_gpu ? "ainv" : is_hermitian ? "ic" : "ilu";
    const bool suits_multigrid = is_large(matrix) && is_elliptic;
    if (rows.zero > 0 || (rows.negative > 0 && rows.negative < 1)) {
        ladder->reason = rows.zero > 0 ? "the diagonal has zeros" : "the diagonal has both signs";
        add(ladder, must_be_hermitian ? "diagonal" : "ilu", must_be_hermitian);
    } else if (rows.weak <= most_weak_rows || (is_hermitian && rows.opposing <= most_mass_like)) {
        ladder->reason = rows.weak <= most_weak_rows ? "the diagonal dominates"
                                                     : "the matrix is like a mass matrix";
        add(ladder, "diagonal", is_hermitian);
        add(ladder, one_level, is_hermitian);
    } else if (suits_multigrid) {
        ladder->reason = "the matrix is large and like diffusion or elasticity";
        add(ladder, "amg", is_hermitian);
        add(ladder, one_level, is_hermitian);
    } else {
        ladder->reason = is_elliptic ? "the matrix is too small for multigrid to pay"
                                     : "the signs of the entries do not suit multigrid";
        add(ladder, one_level, is_hermitian);
        if (is_elliptic)
            add(ladder, "amg", is_hermitian);
    }
}

wf_ladder wf_ladder_for(const weft_matrix *matrix, bool is_hermitian, bool must_be_hermitian)
{
    wf_ladder ladder = {0};
    add_light_rungs(&ladder, matrix, is_hermitian || must_be_hermitian, must_be_hermitian);
    const wf_rung patient = {.pc = "diagonal"};
    const bool factors_early = matrix->all_entries <= MOST_ENTRIES_TO_FACTOR_EARLY;
    const double last_fill =
        2 * sqrt(most_updates * (double)matrix->rows.size) / fmax(1, (double)matrix->all_entries);
    const char *threshold = must_be_hermitian ? "ict" : "ilut";
    if (!factors_early)
        ladder.rungs[ladder.count++] = patient;
    ladder.rungs[ladder.count++] =
        (wf_rung){threshold, true, false, first_drop, first_fill, factors_early};
    if (last_fill > first_fill)
        ladder.rungs[ladder.count++] =
            (wf_rung){threshold, true, false, last_drop, last_fill, factors_early};
    if (factors_early)
        ladder.rungs[ladder.count++] = patient;
    return ladder;
}

/* These give up only after a matching and the largest shift, which more fill does not help. */
bool wf_rung_shares_failure(const wf_rung *failed, const wf_rung *later)
{
    return later->fill > 0 && (failed->fill > 0 || wf_chose(failed->pc, "ilu"));
}

wf_options wf_rung_options(const wf_rung *rung, const wf_options *given)
{
    wf_options options = *given;
    options.pc = rung->pc;
    if (rung->fill > 0) {
        options.drop = given->drop < 0 ? rung->drop : given->drop;
        options.fill = given->fill < 0 ? rung->fill : given->fill;
    }
    if (rung->gathers && wf_chose(given->coupling, "auto"))
        options.coupling = "gather";
    return options;
}
