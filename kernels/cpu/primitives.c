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

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, PAIRS_IN_CACHE = 1 << 14 };

typedef struct {
    uint64_t *key;
    int64_t *tag;
} pairs;

static pairs pairs_from(pairs all, int64_t first)
{
    return (pairs){all.key + first, all.tag ? all.tag + first : NULL};
}

/* By bits [low, high), keeping the order of equals. Leaves in `end` where each digit's pairs end.
 */
static void sort_by_digit(pairs from, pairs to, int64_t count, int low, int high, int64_t *end)
{
    const uint64_t mask = (1U << (high - low)) - 1;
    memset(end, 0, (mask + 2) * sizeof *end);
    for (int64_t i = 0; i < count; i++)
        end[(from.key[i] >> low & mask) + 1]++;
    for (uint64_t digit = 0; digit <= mask; digit++)
        end[digit + 1] += end[digit];
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = end[from.key[i] >> low & mask]++;
        to.key[place] = from.key[i];
        if (from.tag)
            to.tag[place] = from.tag[i];
    }
}

/* By bits [low, high), least significant digit first. `result` is one of the other two. */
static void sort_by_digits(pairs from, pairs spare, pairs result, int64_t count, int low, int high)
{
    int64_t end[DIGITS + 1];
    for (int passes = (high - low + DIGIT_BITS - 1) / DIGIT_BITS; passes > 0 && count > 1;
         passes--) {
        const int next = low + (high - low) / passes;
        sort_by_digit(from, spare, count, low, next, end);
        const pairs sorted = spare;
        spare = from;
        from = sorted;
        low = next;
    }
    if (from.key == result.key)
        return;
    memcpy(result.key, from.key, (size_t)count * sizeof *from.key);
    if (from.tag && result.tag)
        memcpy(result.tag, from.tag, (size_t)count * sizeof *from.tag);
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

/* A radix sort. The leading digit goes first, so that the other passes stay within the cache. */
int wf_cpu_sort(const wf_launch *launch, const void *operands)
{
    const sort_operands *sort = operands;
    const int64_t count = launch->items;
    const pairs given = {sort->key, sort->tag}, spare = {sort->spare_key, sort->spare_tag};
    const int low = bits_in_order(given.key, count, sort->bits);
    if (count <= PAIRS_IN_CACHE || sort->bits - low <= DIGIT_BITS) {
        sort_by_digits(given, spare, given, count, low, sort->bits);
        return 0;
    }
    int leading = 1;
    while (leading < DIGIT_BITS && count >> leading > PAIRS_IN_CACHE / 2)
        leading++;
    int64_t end[DIGITS + 1];
    sort_by_digit(given, spare, count, sort->bits - leading, sort->bits, end);
    for (int64_t digit = 0, first = 0; digit < 1 << leading; first = end[digit++]) {
        const pairs result = pairs_from(given, first);
        sort_by_digits(pairs_from(spare, first), result, result, end[digit] - first, low,
                       sort->bits - leading);
    }
    return 0;
}
