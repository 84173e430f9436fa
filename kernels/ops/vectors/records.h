/* The records that the vectors' kernels and the host both read. */
#pragma once

#include "launch.h"

/* The indices of `pick` count up from 0 in its own array, and down among its ghosts. */
enum { WF_PICK_ZERO = -1, WF_PICK_FIRST_GHOST = -2 };

typedef struct {
    double norm, other_size;
    bool other_is_finite;
} wf_measure;
