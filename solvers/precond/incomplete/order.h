/* The order in which a factorisation takes a pattern's nodes; see kernels/ops/factors/stages.h. */
#pragma once

#include "nodes.h"

typedef enum {
    WF_NATURAL,          /* the given order, one lane after another */
    WF_NATURAL_IN_LANES, /* the same in all lanes at once, but with their shared edges last */
    WF_MULTICOLOUR,      /* with dense rows last, where one team eliminates them entry by entry */
    WF_DENSE_FIRST       /* the same with them first, which needs good pivots on their diagonal */
} wf_ordering;

typedef struct {
    wf_extent first, end; /* positions of a lane's own nodes */
} wf_phase;

typedef struct {
    wf_extent count;    /* of nodes, the lane's own and its ghosts */
    wf_array *node;     /* at each position */
    wf_array *position; /* of each node */
    wf_array *phase_of; /* each node; NULL if the lanes are not coupled */
    wf_phase *phases;
    int64_t phase_count;
    int64_t stages;   /* the most colours or levels of a lane */
    bool is_deep;     /* it has levels, whose latency binds, rather than a few colours */
    wf_extent window; /* how many nodes a GPU should have under way at once */
} wf_order;

/* Collective. */
wf_order wf_order_create(const wf_nodes *pattern, wf_ordering ordering);
void wf_order_destroy(wf_order *order);
