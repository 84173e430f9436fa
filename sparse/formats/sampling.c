/* Finds a matrix's diagonals from a sample of its rows. What the sample misses goes to the
 * remainder, so it decides only how fast a product is. */
#include "storage.h"

#include <stdlib.h>

enum {
    SAMPLES = 128,
    SAMPLE_SIZE = WF_MAX_DIAGONALS + 1,
    RAREST_SHARE = 8 /* a diagonal is in at least one row in this many */
};

/* Past these, slices move fewer bytes. */
static const double least_coverage = 0.9, most_padding = 1.4;

typedef struct {
    int32_t offset, row;
} sighting;

typedef struct {
    int64_t seen, covered; /* sampled entries, and those of them on a chosen diagonal */
} tally;

static int by_offset_then_row(const void *left, const void *right)
{
    const sighting *a = left, *b = right;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                  : (a->row > b->row) - (a->row < b->row);
}

static void pair_opposites(wf_diagonal_survey *survey, int count)
{
    for (int lower = 0; lower < count && survey[lower].offset < 0; lower++)
        for (int upper = lower + 1; upper < count; upper++)
            if (survey[upper].offset == -survey[lower].offset)
                survey[lower].opposite = upper;
}

/* Lists one lane's common diagonals by rising offset, and returns how many there are. */
static int find_common(const int32_t *sample, int64_t samples, sighting *sightings,
                       wf_diagonal_survey *survey, tally *entries)
{
    int64_t seen = 0;
    for (int64_t i = 0; i < samples; i++, sample += SAMPLE_SIZE)
        for (int k = 0; k < WF_MAX_DIAGONALS; k++)
            if (sample[k] != WF_NO_OFFSET)
                sightings[seen++] = (sighting){sample[k], sample[WF_MAX_DIAGONALS]};
    qsort(sightings, (size_t)seen, sizeof *sightings, by_offset_then_row);
    entries->seen += seen;

    int count = 0;
    for (int64_t first = 0, end = 0; first < seen && count < WF_MAX_DIAGONALS; first = end) {
        while (end < seen && sightings[end].offset == sightings[first].offset)
            end++;
        if ((end - first) * RAREST_SHARE < samples)
            continue;
        survey[count++] = (wf_diagonal_survey){
            .offset = sightings[first].offset, .witness = sightings[first].row, .opposite = -1};
        entries->covered += end - first;
    }
    pair_opposites(survey, count);
    return count;
}

static bool diagonals_pay(const weft_matrix *matrix, const wf_extent *count, tally entries)
{
    const weft_context *context = matrix->context;
    const wf_extent slots = wf_times(context, count, &matrix->rows.count);
    const double coverage = entries.seen ? (double)entries.covered / (double)entries.seen : 0;
    return coverage >= least_coverage &&
           (double)wf_total(context, &slots) <=
               most_padding * coverage * (double)wf_total(context, &matrix->entries);
}

void wf_diagonals_choose(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    wf_failure *failure = &context->failure;
    wf_diagonals *diagonals = &matrix->storage->diagonals;
    wf_extent samples = matrix->rows.count;
    FOR_LANES (lane, context)
        samples.of[lane] = samples.of[lane] < SAMPLES ? samples.of[lane] : SAMPLES;
    wf_array *on_lanes = wf_array_create(context, &samples, SAMPLE_SIZE * sizeof(int32_t));
    WF_RECORD(context->now, sample_offsets, WF_INDEX, &samples, WF_ROWS_OF(matrix),
              .samples = &samples, .column = matrix->column, .own = &matrix->cols.count,
              .longest = matrix->storage->longest, .sample = on_lanes);

    int32_t *sample =
        wf_allocate(failure, wf_total(context, &samples), SAMPLE_SIZE * sizeof *sample);
    sighting *sightings = wf_allocate(failure, SAMPLES, WF_MAX_DIAGONALS * sizeof *sightings);
    wf_diagonal_survey *survey =
        wf_allocate(failure, context->lanes, WF_MAX_DIAGONALS * sizeof *survey);
    if (wf_array_read_all(context, on_lanes, &samples, sample)) {
        tally entries = {0, 0};
        int64_t sampled = 0, found = 0;
        FOR_LANES (lane, context) {
            diagonals->count.of[lane] =
                find_common(sample + sampled * SAMPLE_SIZE, samples.of[lane], sightings,
                            survey + found, &entries);
            sampled += samples.of[lane];
            found += diagonals->count.of[lane];
        }
        if (diagonals_pay(matrix, &diagonals->count, entries))
            diagonals->survey = wf_array_of(context, &diagonals->count, sizeof *survey, survey);
    }
    free(sample);
    free(sightings);
    free(survey);
    wf_array_destroy(on_lanes);
}
