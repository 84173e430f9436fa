/* The ranks that a launcher started. Without a launcher there is one, and MPI is never called. */
#pragma once

#include <weft/weft.h>

/* False if a launcher started several processes and MPI did not join them. Call ranks_stop in
 * either case. */
bool ranks_start(int *argc, char ***argv);
void ranks_stop(void);

int ranks_count(void);

/* Only the first rank prints. */
bool ranks_is_first(void);

/* The rest are collective. */

weft_status ranks_create_context(const char *options, weft_context **context);

bool ranks_any(bool condition);
double ranks_max(double value);

typedef enum { RANKS_SUM, RANKS_MAX } ranks_operation;
void ranks_reduce(ranks_operation operation, double *values, int count);

/* Gives every rank the bits that any has set. */
void ranks_merge_bits(uint64_t *words, int count);

/* Deals a list anew: the ranks have and want consecutive parts of it, in rank order. False if any
 * is out of memory. */
bool ranks_deal(const double *had, int64_t had_count, double *wanted, int64_t wanted_count);

/* Replaces `value` by the largest on any rank, and returns the lowest rank that had it. */
int ranks_find_max(int *value);

void ranks_broadcast(int from, void *data, int bytes);
