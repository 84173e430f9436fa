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

/* Replaces `value` by the largest on any rank, and returns the lowest rank that had it. */
int ranks_find_max(int *value);

void ranks_broadcast(int from, void *data, int bytes);
