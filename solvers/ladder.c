#include "ladder.h"

#include <math.h>

enum {
    SAMPLES = 4096, /* of each lane */
    /* Threshold factors are made on the host. Those of a larger matrix take longer to make than
     * Jacobi takes to try. */
    MOST_ENTRIES_TO_FACTOR_EARLY = 5000000
};

/* Jacobi-CG on rows with this much slack needs about as long as multigrid's set-up and solve. */
static const double slack_on_gpu = 0.005, slack_on_cpu = 0.02;
static const double most_weak_rows = 0.01, usual_digits = 8;
/* Diffusion opposes the diagonal with all its entries, elasticity with over half, a mass with none.
 */
static const double least_elliptic = 0.45, most_mass_like = 0.1;
/* Multigrid interpolates constants, which a matrix with scaled unknowns does not annihilate. */
static const double least_balanced = 0.5;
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
              WF_COLUMNS_OF(matrix), .value = matrix->value,
              .slack = context->on_gpu ? slack_on_gpu : slack_on_cpu, .found = found);
    wf_array_peek(context, found, sizeof character, &character);
    wf_array_destroy(found);
    return character;
}

static void add(wf_ladder *ladder, const char *pc, bool is_hermitian)
{
    ladder->rungs[ladder->count++] = (wf_rung){pc, true, is_hermitian, 0, 0, false};
}

/* Fitted to the times in docs/performance.md. The first two are fixed costs, as entries of a lane.
 */
typedef struct {
    double of_iteration, of_multigrid;
    double steps; /* across the mesh, times digits, that take as long as multigrid */
} costs;

/* A one-level method gains a digit in about as many iterations as the mesh is across. Rows of at
 * most 7 entries usually have the red-black form, which on a CPU is far cheaper than any other. */
static bool multigrid_pays(const weft_matrix *matrix, const wf_character *rows, double rtol)
{
    static const costs on_gpu = {4.6e6, 15e6, 330}, on_cpu = {0, 1e5, 300},
                       red_black_on_cpu = {0, 1e5, 1500};
    weft_context *context = matrix->context;
    const costs cost = context->on_gpu            ? on_gpu
                       : matrix->longest_row <= 7 ? red_black_on_cpu
                                                  : on_cpu;
    const double size = (double)matrix->rows.size;
    const double entries = (double)matrix->all_entries / (double)wf_all_lanes(context);
    const double across = fmax(cbrt(size), size / fmax(1, rows->reach));
    const double digits = rtol > 0 ? -log10(rtol) : usual_digits;
    return across * digits * (entries + cost.of_iteration) >=
           cost.steps * (entries + cost.of_multigrid);
}

static bool is_partial(double part)
{
    return part > 0 && part < 1;
}

/* The rungs that cost no more memory than a few copies of the matrix. */
static void add_light_rungs(wf_ladder *ladder, const weft_matrix *matrix, wf_premises known)
{
    static const char large[] = "the matrix is large and like diffusion or elasticity";
    const wf_character rows = read_character(matrix);
    const bool is_hermitian = known.is_hermitian, is_dominant = rows.weak <= most_weak_rows;
    const bool is_elliptic = rows.opposing >= least_elliptic || matrix->modes > 0;
    const bool has_modes = rows.balanced >= least_balanced || matrix->modes > 0;
    const char *one_level = matrix->context->on_gpu ? "ainv" : is_hermitian ? "ic" : "ilu";
    const bool pays = multigrid_pays(matrix, &rows, known.rtol);
    const bool suits_multigrid = pays && is_elliptic && has_modes;
    ladder->has_zero_diagonal = known.has_zero_diagonal || rows.zero > 0;
    if (ladder->has_zero_diagonal || is_partial(rows.negative)) {
        ladder->reason =
            ladder->has_zero_diagonal ? "the diagonal has zeros" : "the diagonal has both signs";
        /* Rows that only fix a boundary value need not have the sign of the others. */
        if (suits_multigrid && !is_dominant && !is_partial(rows.weak_negative) &&
            !ladder->has_zero_diagonal && !known.must_be_hermitian) {
            ladder->reason = large;
            add(ladder, "amg", false);
        }
        add(ladder, known.must_be_hermitian ? "diagonal" : "ilu", known.must_be_hermitian);
    } else if (is_dominant || (is_hermitian && rows.opposing <= most_mass_like)) {
        ladder->reason =
            is_dominant ? "the diagonal dominates" : "the matrix is like a mass matrix";
        add(ladder, "diagonal", is_hermitian);
        add(ladder, one_level, is_hermitian);
    } else if (suits_multigrid) {
        ladder->reason = large;
        add(ladder, "amg", is_hermitian);
        add(ladder, one_level, is_hermitian);
    } else {
        ladder->reason = !is_elliptic ? "the signs of the entries do not suit multigrid"
                         : pays       ? "the rows do not sum to about zero, as multigrid expects"
                                : "the matrix is too small for multigrid to pay at this tolerance";
        add(ladder, one_level, is_hermitian);
        if (is_elliptic)
            add(ladder, "amg", is_hermitian);
    }
}

wf_ladder wf_ladder_for(const weft_matrix *matrix, wf_premises known)
{
    wf_ladder ladder = {0};
    add_light_rungs(&ladder, matrix, known);
    const wf_rung patient = {.pc = "diagonal"};
    const bool factors_early = matrix->all_entries <= MOST_ENTRIES_TO_FACTOR_EARLY;
    const double last_fill =
        2 * sqrt(most_updates * (double)matrix->rows.size) / fmax(1, (double)matrix->all_entries);
    const char *threshold = known.must_be_hermitian ? "ict" : "ilut";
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

bool wf_ladder_counts_on_jacobi(const wf_ladder *ladder)
{
    return ladder->rungs[0].is_tentative && wf_chose(ladder->rungs[0].pc, "diagonal");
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
