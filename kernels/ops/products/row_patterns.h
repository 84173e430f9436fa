/* The pattern of A B, by a team for each row. It collects the row's columns in a hash table of
 * words, each a bitmap of 32 columns, as in Deveci, Trott and Rajamanickam (2018). Neighbouring
 * columns share a word, which leaves few keys to probe for and to sort. */
#pragma once

#include "walk.h"

enum { WORD_COLUMNS = 32, NO_WORD = -1, NO_COLUMN = -1 };
enum { WORDS_HELD, COLUMNS_HELD, TALLIES };

typedef struct {
    int slots, most_words;
    int *word;       /* of each slot, */
    uint32_t *bits;  /* and its columns */
    uint16_t *taken; /* the slots that hold a word */
    int *tally;
    product_run *runs;
} word_table;

KERNEL bool has_overflowed(word_table table)
{
    return LOAD_FRESH(&table.tally[WORDS_HELD]) > table.most_words;
}

/* Finds the word's slot, or gives it one. Returns -1 if the table has overflowed. */
KERNEL int claim_slot(word_table table, int word)
{
    const uint32_t hash = (uint32_t)word * 0x9e3779b1U; /* Knuth's, whose high bits are good */
    for (int slot = (int)((uint64_t)hash * (uint32_t)table.slots >> 32);;
         slot = (slot + 1) & (table.slots - 1)) {
        int held = LOAD_FRESH(&table.word[slot]);
        if (held == NO_WORD) {
            if (has_overflowed(table))
                return -1;
            held = swap_if_equal(&table.word[slot], NO_WORD, word);
        }
        if (held == NO_WORD) {
            const int place = add_in_team(&table.tally[WORDS_HELD], 1);
            if (place < table.most_words)
                table.taken[place] = (uint16_t)slot;
        }
        if (held == NO_WORD || held == word)
            return slot;
    }
}

/* Returns whether the column is new. Most are not, and looking first spares them the atomic. */
KERNEL bool collect_column(word_table table, int32_t column)
{
    const int slot = claim_slot(table, (int)((uint32_t)column / WORD_COLUMNS));
    const uint32_t bit = 1U << (uint32_t)column % WORD_COLUMNS;
    return slot >= 0 && !(LOAD_FRESH(&table.bits[slot]) & bit) &&
           !(set_in_team(&table.bits[slot], bit) & bit);
}

/* Collects the columns that `length` entries of A lead to, from `first` on. */
KERNEL void collect_products(team_work team, factor_patterns in, int64_t first, int length,
                             word_table table)
{
    for (int done = 0; done < table.slots; done += team.size) {
        table.word[done + team.member] = NO_WORD;
        table.bits[done + team.member] = 0;
    }
    for (int which = team.member; which < TALLIES; which += team.size)
        table.tally[which] = 0;
    sync_wave();

    int found = 0;
    for (int done = 0; any_in_wave(done < length && !has_overflowed(table)); done += team.size) {
        run_walk walk = begin_walk(team, in, first + done, length - done, table.runs);
        sync_wave();
        while (any_in_wave(has_steps(&walk) && !has_overflowed(table))) {
            int32_t column[STEPS];
            for (int step = 0; step < STEPS; step++)
                column[step] = take_run_step(team, &walk) ? in.b_column[walk.next] : NO_COLUMN;
            for (int step = 0; step < STEPS; step++) {
                found += column[step] != NO_COLUMN && collect_column(table, column[step]);
                sync_wave();
            }
        }
    }
    add_in_team(&table.tally[COLUMNS_HELD], found);
    sync_wave();
}

/* A word's columns come after those of all lesser words. */
KERNEL void write_columns(team_work team, word_table table, int32_t *row)
{
    const int words = table.tally[WORDS_HELD];
    for (int i = team.member; i < words; i += team.size) {
        const int word = table.word[table.taken[i]];
        int place = 0;
        UNROLL_BY(4)
        for (int other = 0; other < words; other++) {
            const int slot = table.taken[other];
            place += table.word[slot] < word ? count_bits(table.bits[slot]) : 0;
        }
        for (uint32_t bits = table.bits[table.taken[i]]; bits; bits &= bits - 1)
            row[place++] = word * WORD_COLUMNS + lowest_bit(bits);
    }
}

/* With no `column`, it writes the row's length to `start`, or leaves a row that does not fit to a
 * larger table. With one, it writes the columns of a row that fits. */
KERNEL void collect_row(team_work team, factor_patterns in, word_table table, int64_t *start,
                        int32_t *column, int32_t *left, uint64_t *left_count)
{
    const bool is_idle = team.item == IDLE;
    const int64_t row = is_idle ? 0 : listed_row(in.list, team.item);
    const int64_t first = in.a_start[row], length = in.a_start[row + 1] - first;
    collect_products(team, in, first, is_idle || length > WF_LONGEST_WALK ? 0 : (int)length, table);
    if (is_idle)
        return;
    const bool fits = length <= WF_LONGEST_WALK && !has_overflowed(table);
    if (column && fits)
        write_columns(team, table, column + start[row]);
    if (column || team.member > 0)
        return;
    if (fits)
        start[row] = table.tally[COLUMNS_HELD];
    else
        leave_row(row, left, left_count);
}

#define COLLECTING_KERNEL(name, width, slots, most_words)                                          \
    typedef struct {                                                                               \
        product_run runs[width];                                                                   \
        int word[slots], tally[TALLIES];                                                           \
        uint32_t bits[slots];                                                                      \
        uint16_t taken[most_words];                                                                \
    } name##_scratch;                                                                              \
    KERNEL void name(team_work team, FACTOR_PARAMETERS, int64_t *start, int32_t *column,           \
                     int32_t *left, uint64_t *left_count)                                          \
    {                                                                                              \
        TEAM_SCRATCH(name##_scratch, own, width);                                                  \
        const factor_patterns in = {list, a_start, a_column, b_start, b_column};                   \
        const word_table table = {slots,      most_words, own->word, own->bits,                    \
                                  own->taken, own->tally, own->runs};                              \
        collect_row(team, in, table, start, column, left, left_count);                             \
    }

COLLECTING_KERNEL(collect_few_words, WF_NARROW_TEAM, WF_FEW_SLOTS, WF_FEW_WORDS)
COLLECTING_KERNEL(collect_many_words, WF_WIDE_TEAM, WF_MANY_SLOTS, WF_MANY_WORDS)
