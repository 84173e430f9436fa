/* Tells complex floats from real doubles, which have the same width, by their bits.
 *
 * The second half of a double is the end of its significand. Read as a float, its exponent is as
 * good as random, whereas an imaginary part is usually of a size with its real part. Doubles are by
 * far the commoner, so only strong evidence counts against them. */
#pragma once

#include "context.h"

enum { WF_PAIR_SAMPLES = 32 };

/* Zero-initialised, it has seen no value. */
typedef struct {
    int score; /* about log2 of the odds that the values give to complex floats */
    int samples;
    uint32_t first[WF_PAIR_SAMPLES], second[WF_PAIR_SAMPLES]; /* their halves, without signs */
} wf_pair_evidence;

typedef enum { WF_DOUBLES, WF_DOUBTFUL, WF_FLOAT_PAIRS } wf_pair_verdict;

/* `bits` are those of one value, read as a double. */
void wf_pair_evidence_add(wf_pair_evidence *evidence, uint64_t bits);

/* Collective. Adds the values of all ranks, with the result that one would get from them in order.
 * `weigh` adds this rank's `values`, and may be called several times. */
void wf_pair_evidence_collect(wf_pair_evidence *evidence, weft_context *context,
                              void (*weigh)(wf_pair_evidence *evidence, const void *values),
                              const void *values);

wf_pair_verdict wf_pair_evidence_verdict(const wf_pair_evidence *evidence);
