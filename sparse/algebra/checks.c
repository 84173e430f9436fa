#include "checks.h"

#include "ranks.h"

bool wf_require(weft_context *context, bool holds, const char *call, const char *rule)
{
    if (!holds)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "%s: %s", call, rule);
    return !wf_failed(context);
}

bool wf_require_same(weft_context *context, int64_t value, const char *call, const char *argument)
{
    if (!wf_ranks_same(context, value))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "%s: the ranks differ on %s", call, argument);
    return !wf_failed(context);
}

bool wf_require_transposition(weft_context *context, weft_transposition op, const char *call,
                              const char *argument)
{
    if ((unsigned)op > WEFT_CONJUGATE_TRANSPOSE)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "%s: %s is not a weft_transposition", call,
                argument);
    return !wf_failed(context);
}

bool wf_require_indices(weft_context *context, weft_index_type type, int base, weft_memory memory,
                        const char *call)
{
    wf_require(context, (unsigned)type <= WEFT_INT64, call, "index_type is not a weft_index_type");
    wf_require(context, base == 0 || base == 1, call, "index_base must be 0 or 1");
    return wf_accept_memory(context, memory);
}
