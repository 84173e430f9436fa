#include "float_pairs.h"

#include "ranks.h"

#include <stdlib.h>

enum {
    MAGNITUDE_BITS = 0x7fffffff,
    FRACTION_WIDTH = 23,
    EXPONENT_BIAS = 127,
    WIDENED_FLOAT_ZEROS = 0x1fffffff, /* the bits that are zero in a double made from a float */
    ROUND_NUMBER_ZEROS = 0xffff,      /* and in a float such as 3 or 0.25 */
    NEARBY_EXPONENTS = 32             /* to either side: a quarter of all exponents */
};

enum { FAR_SCORE = -4, NEAR_SCORE = 2, DOUBTFUL_SCORE = 16, CERTAIN_SCORE = 24 };

static int score_halves(uint32_t first, uint32_t second)
{
    const int first_exponent = first ? (int)(first >> FRACTION_WIDTH) : EXPONENT_BIAS;
    if (abs((int)(second >> FRACTION_WIDTH) - first_exponent) >= NEARBY_EXPONENTS)
        return FAR_SCORE;

    /* As a double, 2i would be 5e-315, and 1 + i would have a long gap in its significand. */
    const bool both_round = ((first | second) & ROUND_NUMBER_ZEROS) == 0;
    return first == 0 || both_round ? CERTAIN_SCORE : NEAR_SCORE;
}

void wf_pair_evidence_add(wf_pair_evidence *evidence, uint64_t bits)
{
    const uint32_t first = (uint32_t)(bits >> 32) & MAGNITUDE_BITS;
    const uint32_t second = (uint32_t)bits & MAGNITUDE_BITS;
    const bool is_short_double = second == 0 || (first != 0 && (second & WIDENED_FLOAT_ZEROS) == 0);
    if (is_short_double || evidence->samples == WF_PAIR_SAMPLES)
        return;

    /* Repeated values, and values that agree in their leading digits, are not independent. */
    for (int i = 0; i < evidence->samples; i++)
        if (evidence->first[i] == first || evidence->second[i] == second)
            return;
    evidence->first[evidence->samples] = first;
    evidence->second[evidence->samples++] = second;
    evidence->score += score_halves(first, second);
}

/* All ranks weigh at once. The first to find a new sample is right, and those after it try again
 * from what it found. */
void wf_pair_evidence_collect(wf_pair_evidence *evidence, weft_context *context,
                              void (*weigh)(wf_pair_evidence *evidence, const void *values),
                              const void *values)
{
    wf_pair_evidence *all = wf_allocate(&context->failure, context->ranks, sizeof *all);
    for (int next = 0; next < context->ranks && evidence->samples < WF_PAIR_SAMPLES; next++) {
        wf_pair_evidence own = *evidence;
        if (context->rank >= next)
            weigh(&own, values);
        if (!wf_ranks_gather(context, &own, sizeof own, all))
            break;
        while (next + 1 < context->ranks && all[next].samples == evidence->samples)
            next++;
        *evidence = all[next];
    }
    free(all);
}

wf_pair_verdict wf_pair_evidence_verdict(const wf_pair_evidence *evidence)
{
    if (evidence->score >= CERTAIN_SCORE)
        return WF_FLOAT_PAIRS;
    return evidence->score >= DOUBTFUL_SCORE ? WF_DOUBTFUL : WF_DOUBLES;
}
