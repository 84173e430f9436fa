/* How the layers above start a kernel. */
#pragma once

#include "records.h"

#include <stddef.h>

/* The path of a file in the area that is being compiled; see kernel_table.def. */
/* clang-format off */
#define WF_IN_AREA(file) WF_EXPANDED_STRING(ops/WF_AREA/file) /* NOLINT(bugprone-macro-parentheses) */
/* clang-format on */
#define WF_EXPANDED_STRING(text) WF_STRING(text)
#define WF_STRING(text) #text

#ifdef __cplusplus
extern "C" {
#endif

/* The types that a kernel is compiled for. In the last two, `source` is double and `scalar` float.
 * Kernels of the index family are found under WF_INDEX. */
typedef enum {
    WF_DOUBLE,
    WF_FLOAT,
    WF_COMPLEX_DOUBLE,
    WF_COMPLEX_FLOAT,
    WF_DOUBLE_TO_FLOAT,
    WF_COMPLEX_DOUBLE_TO_FLOAT,
    WF_VARIANT_COUNT,
    WF_INDEX = WF_DOUBLE
} wf_variant;

enum {
    WF_MOST_SUMS = 8,     /* of one group of one kernel */
    WF_MOST_BLOCKS = 4096 /* of a GPU kernel that sums */
};

typedef struct {
    int64_t items;
    int64_t first;   /* on a GPU, an entry kernel starts at this entry */
    int groups;      /* a strip kernel sweeps the items once per group, each with its own sums */
    bool backward;   /* a GPU starts at the last item, where the previous kernel left the cache */
    const int *stop; /* unless NULL, the kernel does nothing when this is not 0 */

    /* totals = the `earlier_sets` sets of sums in `earlier`, in order, plus this launch's sums.
     * With no `totals`, sums are dropped. */
    wf_number *totals;
    const wf_number *earlier;
    int earlier_sets, set_size;
    bool conclude; /* the totals are complete: run the kernel's conclusion */

    /* GPU only */
    void *stream;
    int processors;
    wf_number *block_sums;      /* room for WF_MOST_BLOCKS * WF_MOST_SUMS */
    unsigned *arrivals;         /* a counter for the blocks; 0 between launches */
    struct wf_mailbox *mailbox; /* if given, the kernel itself adds the totals of all lanes */
} wf_launch;

/* `operands` is the record that the kernel's row describes. Returns 0 or a HIP error code. */
typedef int (*wf_launcher)(const wf_launch *launch, const void *operands);

/* ---- GPU lanes that meet by flags ---- */

enum { WF_MOST_MEETING = 16 };

/* In a lane's memory. All but the first four start as 0. */
typedef struct wf_mailbox {
    int lane, lanes;
    uint64_t *board[WF_MOST_MEETING]; /* of each lane, for sums: `words` twice for each writer */
    int64_t words;

    uint64_t reached[WF_MOST_MEETING]; /* each lane's latest meeting, written by that lane */
    uint64_t held;                     /* meetings that this lane has left, */
    uint32_t sums_held;                /* and those within kernels */
    unsigned arrivals;
    int gave_up;
} wf_mailbox;

typedef struct {
    const void *from;
    void *to;
    size_t bytes; /* a multiple of 4 */
} wf_fetch_piece;

typedef struct {
    int lane, lanes;
    wf_mailbox *mailbox[WF_MOST_MEETING];
    wf_fetch_piece fetch[WF_MOST_MEETING];
} wf_meeting;

/* Queues a kernel that waits until every lane has reached this meeting, then fetches from them. */
int wf_gpu_meet(const wf_launch *launch, const wf_meeting *meeting);

#ifdef __cplusplus
}
#endif
