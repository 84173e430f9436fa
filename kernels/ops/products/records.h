/* The sizes and records that these kernels and the host both need. The sizes are tuned for an H100,
 * and keep a block's scratch memory within 48 KB. */
#pragma once

#include "launch.h"

enum {
    /* Threads that share a row of the product, on a GPU. */
    WF_NARROW_TEAM = 8,
    WF_WIDE_TEAM = 32,
    WF_STEPS_IN_FLIGHT = 4, /* whose loads a team issues before it uses any */
    WF_TEAM_BLOCKS = 5,     /* that a processor should have the registers for; 1 less if complex */
    WF_ROWS_PER_TEAM = 4,   /* of one block, one after another */

    /* The columns that a thread alone can collect, from a row of A of up to this many entries. */
    WF_FEW_COLUMNS = 16,
    WF_MANY_COLUMNS = 32,
    WF_LONGEST_LONE_WALK = 128,

    /* The words of 32 columns that a narrow or a wide team can collect, and its table's slots. A
     * table must still have a free slot when every member has added one word too many. */
    WF_FEW_WORDS = 32,
    WF_FEW_SLOTS = 64,
    WF_MANY_WORDS = 352,
    WF_MANY_SLOTS = 512,
    WF_FEW_PRODUCTS = 128, /* in an average row, up to which narrow teams try first */

    /* The entries of a row whose values a team sums, in multiples of its width. A long row takes
       several windows. */
    WF_SHORT_SUMS = 32,
    WF_MEDIUM_SUMS = 192,
    WF_LONG_SUMS = 4096,
    WF_WINDOW_BYTES = 4608,

    /* A team takes the entries of A's row in turn, so it leaves longer rows to the sort. */
    WF_LONGEST_WALK = 4096,
    WF_MOST_SORTED = 1 << 22, /* products in a batch of that sort, apart from its last row */

    WF_MASK_SIZE = 32,  /* entries of a row of the product that one mask covers */
    WF_PIECE_SIZE = 32, /* entries of two terms that one thread merges */
};

/* A run whose row has one mask. It starts at the entry of B that is `offset`, modulo 2^32, after
 * the row's anchor. */
typedef struct __attribute__((aligned(8))) {
    uint32_t offset, mask;
} wf_masked_run;

typedef struct __attribute__((aligned(8))) {
    uint32_t anchor, first_run;
} wf_short_row;

/* Bit k tells whether the piece's entry k of the sum is in that term. */
typedef struct {
    int64_t x_first, y_first;
    uint32_t in_x, in_y;
} wf_merged_piece;
