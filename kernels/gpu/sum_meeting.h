/* Sums that cross lanes within their kernel. Included by iterate.h.
 *
 * The block that holds a lane's totals writes them on every lane's board, and polls its own for the
 * others'. Each 64-bit word carries 32 bits of a sum and the meeting's number, so that it needs no
 * flag and no fence. A lane is at most one meeting ahead, so meetings alternate between two halves
 * of the board. */
#pragma once

enum { WORDS_OF_SUM = WF_COMPLEX ? 4 : 2 };

/* Tens of seconds. A lane whose peer has failed gives up, so that the host can report it. */
KERNEL bool has_patience(volatile wf_mailbox *mine, long long began)
{
    if (clock64() - began > 1LL << 35)
        mine->gave_up = 1;
    return !mine->gave_up;
}

KERNEL volatile uint64_t *posting(const wf_mailbox *mine, int reader, int writer, uint32_t number)
{
    return mine->board[reader] + (int64_t)(2 * writer + number % 2) * mine->words;
}

KERNEL wide await_sum(wf_mailbox *mine, const volatile uint64_t *words, uint32_t number)
{
    const long long began = clock64();
    uint32_t half[4] = {0, 0, 0, 0};
    bool has_arrived;
    do {
        has_arrived = true;
        for (int k = 0; k < WORDS_OF_SUM; k++) {
            const uint64_t word = words[k];
            half[k] = (uint32_t)word;
            has_arrived &= word >> 32 == number;
        }
    } while (!has_arrived && has_patience(mine, began));
    wf_number sum;
    memcpy(&sum, half, sizeof sum);
    return from_number(sum);
}

/* The whole block calls it, and all lanes get the same bits. */
KERNEL void meet_over_sums(wf_mailbox *mine, wf_number *totals, int count)
{
    const uint32_t number = mine->sums_held + 1;
    const int words = count * WORDS_OF_SUM;
    for (int k = threadIdx.x; k < words * mine->lanes; k += BLOCK) {
        const int word = k % words;
        const uint32_t half = ((const uint32_t *)&totals[word / WORDS_OF_SUM])[word % WORDS_OF_SUM];
        posting(mine, k / words, mine->lane, number)[word] = (uint64_t)number << 32 | half;
    }
    __syncthreads(); /* a wave in lockstep must post before it polls */
    for (int which = threadIdx.x; which < count; which += BLOCK) {
        wide total = 0;
        for (int lane = 0; lane < mine->lanes; lane++)
            total += await_sum(mine, posting(mine, mine->lane, lane, number) + which * WORDS_OF_SUM,
                               number);
        totals[which] = to_number(total);
    }
    __syncthreads();
    if (threadIdx.x == 0)
        mine->sums_held = number;
}
