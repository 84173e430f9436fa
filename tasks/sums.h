/* Where a graph's sums gather, and how they cross lanes and ranks. They are added in the order of
 * the lanes and then of the ranks, everywhere alike, so that all reach the same bits. */
#pragma once

#include "exchange.h"
#include "launch.h"

typedef struct {
    weft_context *context;
    wf_array *of_lane[2]; /* used in turn, so that other lanes may still be fetching the last */
    wf_array *fetched;    /* every lane's sums or, with several ranks, their totals */
    wf_array *totals;
    wf_array *of_blocks, *arrivals; /* on a GPU */
    int64_t most;
    int turn;
    bool are_carried;
    wf_number *on_host; /* with several ranks: the totals, each lane's sums, then each rank's */
    void *request;      /* of sums that are under way between ranks */
} wf_sums;

void wf_sums_create(wf_sums *sums, weft_context *context, int most_groups);
void wf_sums_destroy(wf_sums *sums);

/* With one rank: every lane fetches `count` sums from every lane. */
wf_exchange *wf_sums_exchange(const wf_sums *sums, int count);

/* With several: a host step, on a wf_rank_sum, that leaves the totals in `fetched`. */
typedef struct {
    const wf_sums *sums;
    const wf_array *of_lane;
    int count;
} wf_rank_sum;

void wf_sum_over_ranks(void *argument);

/* The same in two steps, between which the lanes may do anything but sum. */
void wf_sums_post(void *argument);
void wf_sums_complete(void *argument);
