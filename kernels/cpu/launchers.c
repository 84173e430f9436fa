/* The CPU launchers of one variant. */

/* One binary serves every x86-64 machine: the loader picks the AVX2 copy where it can. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

/* The other shapes take one item at a time, and gain too little from a second copy. */
#define strip_targets VECTORISED
#define slice_targets VECTORISED
#define item_targets
#define entry_targets
#define team_targets
#define solo_targets
#define chain_targets
#define narrow_team_targets
#define wide_team_targets

#define BACKEND cpu
#define LAUNCHER(name, shape, sums, conclusion)                                                    \
    shape##_targets static int launch_##name(const wf_launch *launch, const void *operands)        \
    {                                                                                              \
        const name##_operands record = *(const name##_operands *)operands;                         \
        if (is_stopped(launch))                                                                    \
            return 0;                                                                              \
        run_##shape(launch, &record, step_##name, sums);                                           \
        if (launch->conclude)                                                                      \
            conclusion(&record, launch->totals);                                                   \
        return 0;                                                                                  \
    }

#include "launchers.h"
