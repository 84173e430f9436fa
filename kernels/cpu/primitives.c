/* The primitives on one CPU core. */
#include "backend.h"
#include "operands.h"

int wf_cpu_scan(const wf_launch *launch, const void *operands)
{
    int64_t *values = ((const scan_operands *)operands)->values, sum = 0;
    for (int64_t i = 0; i < launch->items; i++) {
        const int64_t value = values[i];
        values[i] = sum;
        sum += value;
    }
    return 0;
}

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct {
    uint64_t *key;
    int64_t *tag;
} pairs;

static void sort_by_digit(pairs from, pairs to, int64_t count, int shift, int bits)
{
    const uint64_t mask = bits - shift < DIGIT_BITS ? (1U << (bits - shift)) - 1 : DIGITS - 1;
    int64_t next[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; i++)
        next[(from.key[i] >> shift & mask) + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
        next[digit + 1] += next[digit];
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = next[from.key[i] >> shift & mask]++;
        to.key[place] = from.key[i];
        if (from.tag)
            to.tag[place] = from.tag[i];
    }
}

/* The number of low bits by which the keys are in order already, or 0. Files hold entries row by
 * row or column by column, which spares all of the passes or half of them. */
static int bits_in_order(const uint64_t *key, int64_t count, int bits)
{
    for (; bits > 0; bits--) {
        const uint64_t mask = ~(uint64_t)0 >> (64 - bits);
        int64_t i = 1;
        while (i < count && (key[i - 1] & mask) <= (key[i] & mask))
            i++;
        if (i >= count)
            break;
    }
    return bits;
}

/* A radix sort, least significant digit first. */
int wf_cpu_sort(const wf_launch *launch, const void *operands)
{
    const sort_operands *sort = operands;
    const int64_t count = launch->items;
    pairs from = {sort->key, sort->tag}, to = {sort->spare_key, sort->spare_tag};
    for (int shift = bits_in_order(from.key, count, sort->bits); shift < sort->bits;
         shift += DIGIT_BITS) {
        sort_by_digit(from, to, count, shift, sort->bits);
        const pairs sorted = to;
        to = from;
        from = sorted;
    }
    if (from.key != sort->key) {
        memcpy(sort->key, from.key, (size_t)count * sizeof *from.key);
        if (from.tag)
            memcpy(sort->tag, from.tag, (size_t)count * sizeof *from.tag);
    }
    return 0;
}
