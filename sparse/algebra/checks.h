/* Checks of a public call's arguments. Each returns whether the context is still free of failure.
 */
#pragma once

#include "context.h"

#include <weft/weft_algebra.h>

/* Fails with "`call`: `rule`" unless the rule `holds`. */
bool wf_require(weft_context *context, bool holds, const char *call, const char *rule);

/* Collective. For an argument that decides which collectives follow. */
bool wf_require_same(weft_context *context, int64_t value, const char *call, const char *argument);

bool wf_require_transposition(weft_context *context, weft_transposition op, const char *call,
                              const char *argument);

/* How the caller's indices are held. It also waits for the caller's writes to that memory. */
bool wf_require_indices(weft_context *context, weft_index_type type, int base, weft_memory memory,
                        const char *call);
