/* The records that these kernels and the host both read. */
#pragma once

#include "../factors/records.h"

enum {
    WF_MOST_NEIGHBOURS = 12, /* strong ones that a node keeps */
    WF_MOST_SOURCES = 4,     /* aggregates from which a row is interpolated */
    WF_NO_AGGREGATE = -1
};

typedef struct {
    double zero, negative, weak;    /* the parts of the rows with such a diagonal entry */
    double weak_negative, balanced; /* the parts of the weak rows that are so */
    double opposing; /* the mean part of a weak row's other entries that has the opposite sign */
    double reach;    /* half the mean distance from a row's first column to its last */
} wf_character;
