#include "budget.h"

#include <stdatomic.h>
#include <stdio.h>

static bool refuse(weft_context *context, int64_t held, int64_t more)
{
    char rank[32] = "";
    if (context->ranks > 1)
        (void)snprintf(rank, sizeof rank, " on rank %d", context->rank);
    return wf_fail(&context->failure, WEFT_OUT_OF_MEMORY,
                   "at least %lld bytes are needed%s, and the option memory allows %lld",
                   (long long)held + more, rank, (long long)context->root->options.memory);
}

/* The loops of this file repeat if a sibling has changed the count meanwhile. */
bool wf_budget_claim(weft_context *context, int64_t bytes)
{
    weft_context *root = context->root;
    int64_t held = root->bytes;
    do
        if (root->options.memory && bytes > root->options.memory - held)
            return refuse(context, held, bytes);
    while (!atomic_compare_exchange_weak(&root->bytes, &held, held + bytes));
    return true;
}

void wf_budget_release(weft_context *context, int64_t bytes)
{
    context->root->bytes -= bytes;
}

void wf_budget_note_allocation(weft_context *context)
{
    weft_context *root = context->root;
    const int64_t held = root->bytes;
    int64_t peak = root->peak_bytes;
    while (peak < held && !atomic_compare_exchange_weak(&root->peak_bytes, &peak, held))
        continue;
    root->allocations++;
}

int64_t wf_budget_left(const weft_context *context)
{
    const weft_context *root = context->root;
    return root->options.memory ? root->options.memory - root->bytes : INT64_MAX;
}
