/* A PETSc file does not record the type of its values. Their width is the one after which the file
 * ends or another object starts. Objects after the right-hand side are not examined: in PETSc's
 * own sample files they have another type. */
#include "petsc.h"

#include "float_pairs.h"

#include <inttypes.h>

enum { FIRST_CLASS = 1211211, LAST_CLASS = 1211240, VALUES_AT_ONCE = 1 << 11 };

/* What follows the values, in order of its weight as evidence: a length may agree by chance, a
 * class number hardly. */
typedef enum { NO_FIT, END_OF_FILE, NEXT_OBJECT } fit;

/* The tail, on the assumption that values have a certain width. */
typedef struct {
    int width;
    fit fit;
    int64_t rhs_offset;
    bool marked_as_doubles;
} layout;

/* The integer at `offset`, or -1 past the end. */
static int64_t integer_at(const wf_petsc_tail *tail, int64_t offset)
{
    const int width = tail->integer_width;
    unsigned char bytes[sizeof(int64_t)];
    const bool found = offset + width <= tail->bytes->size &&
                       wf_rest_copy(tail->bytes, (wf_range){offset, width}, bytes);
    return found ? wf_petsc_integer(bytes, width) : -1;
}

/* Also gives the class of the next object: asking again would rewind a gzipped file. */
static fit what_follows(const wf_petsc_tail *tail, int64_t offset, int64_t values, int width,
                        int64_t *class)
{
    if (values > (tail->bytes->size - offset) / width)
        return NO_FIT;
    const int64_t end = offset + values * width;
    *class = integer_at(tail, end);
    if (*class >= FIRST_CLASS && *class <= LAST_CLASS)
        return NEXT_OBJECT;
    return end == tail->bytes->size ? END_OF_FILE : NO_FIT;
}

static layout try_width(const wf_petsc_tail *tail, int width)
{
    int64_t class = 0;
    layout trial = {.width = width, .fit = what_follows(tail, 0, tail->values, width, &class)};
    if (class != WF_PETSC_VEC)
        return trial;

    const int64_t vec_offset = tail->values * width + 2 * tail->integer_width;
    const int64_t length = integer_at(tail, vec_offset - tail->integer_width);
    if (length == 0) {
        trial.marked_as_doubles = vec_offset == tail->bytes->size; /* see petsc_write.c */
    } else if (length < 0) {
        trial.fit = NO_FIT;
    } else if (length == tail->rhs_length) {
        trial.rhs_offset = vec_offset;
        if (what_follows(tail, vec_offset, length, width, &class) == NO_FIT)
            trial.fit = NO_FIT;
    }
    return trial;
}

static bool find_layout(const wf_petsc_tail *tail, const wf_input *input, layout *best)
{
    static const int widths[] = {8, 16, 4};
    *best = (layout){.fit = NO_FIT};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        const layout trial = try_width(tail, widths[i]);
        const bool width_matters = tail->values > 0 || trial.rhs_offset > 0;
        if (trial.fit > best->fit)
            *best = trial;
        else if (trial.fit == best->fit && trial.fit != NO_FIT && width_matters)
            return wf_input_fail(input,
                                 "the type of the values is ambiguous: widths of %d and of %d "
                                 "bytes both fit the file; save it as Matrix Market",
                                 best->width, trial.width);
    }
    return best->fit != NO_FIT ||
           wf_input_fail(input,
                         "the file is cut short or damaged: it does not go on with %" PRId64
                         " values of 4, 8 or 16 bytes, then nothing or a whole object",
                         tail->values);
}

/* Eight-byte values, counted from `offset` in the tail. */
typedef struct {
    const wf_petsc_tail *tail;
    int64_t offset;
    wf_range own;
} stored_values;

static void weigh_values(wf_pair_evidence *evidence, const void *values)
{
    const stored_values *stored = values;
    const int64_t offset = stored->offset + 8 * stored->own.first, count = stored->own.count;
    unsigned char bytes[8 * VALUES_AT_ONCE];
    for (int64_t done = 0; done < count && evidence->samples < WF_PAIR_SAMPLES;
         done += VALUES_AT_ONCE) {
        const int64_t batch = count - done < VALUES_AT_ONCE ? count - done : VALUES_AT_ONCE;
        if (!wf_rest_copy(stored->tail->bytes, (wf_range){offset + 8 * done, 8 * batch}, bytes))
            return;
        for (int64_t k = 0; k < batch; k++)
            wf_pair_evidence_add(evidence, (uint64_t)wf_petsc_integer(bytes + 8 * k, 8));
    }
}

static wf_pair_verdict judge_eight_byte_values(weft_context *context, const wf_petsc_tail *tail,
                                               const layout *found)
{
    if (found->marked_as_doubles)
        return WF_DOUBLES;
    wf_pair_evidence evidence = {0};
    wf_pair_evidence_collect(&evidence, context, weigh_values,
                             &(stored_values){tail, 0, tail->own_values});
    if (found->rhs_offset > 0)
        wf_pair_evidence_collect(&evidence, context, weigh_values,
                                 &(stored_values){tail, found->rhs_offset, tail->own_rows});
    return wf_pair_evidence_verdict(&evidence);
}

bool wf_petsc_deduce_scalars(const wf_petsc_tail *tail, const wf_input *input,
                             wf_petsc_scalars *scalars)
{
    layout found;
    if (!find_layout(tail, input, &found))
        return false;
    const int64_t facts[] = {found.width, found.rhs_offset, found.marked_as_doubles};
    if (!wf_check_ranks_alike(input->context, input->path, facts, sizeof facts))
        return false;
    bool is_complex = found.width == 16;
    if (found.width == 8) {
        const wf_pair_verdict verdict = judge_eight_byte_values(input->context, tail, &found);
        if (verdict == WF_DOUBTFUL)
            return wf_input_fail(input, "the type of the values is ambiguous: they may be real "
                                        "doubles or complex floats; save it as Matrix Market");
        is_complex = verdict == WF_FLOAT_PAIRS;
    }
    const int parts = is_complex ? 2 : 1;
    *scalars = (wf_petsc_scalars){parts, found.width / parts, found.rhs_offset};
    return input->failure->status == WEFT_OK; /* any look at the tail may have failed */
}
