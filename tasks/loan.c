#include "loan.h"

#include <string.h>

static bool fits(const weft_context *context, const wf_loan *loan, const wf_extent *count,
                 bool is_in_place)
{
    return loan->values && loan->is_in_place == is_in_place &&
           memcmp(loan->count.of, count->of, (size_t)context->lanes * sizeof *count->of) == 0;
}

void wf_loan_arrange(weft_context *context, wf_loan *loan, const wf_extent *count, int64_t size,
                     void *lent, weft_memory memory)
{
    const bool is_in_place = wf_can_reach(context, memory);
    wf_loan_close(context, loan);
    if (wf_failed(context))
        return;
    if (!fits(context, loan, count, is_in_place)) {
        wf_array *values = is_in_place ? wf_array_over(context, count, size)
                                       : wf_array_create(context, count, size);
        if (!values)
            return;
        wf_array_destroy(loan->values);
        loan->values = values;
        loan->count = *count;
        loan->is_in_place = is_in_place;
    }
    loan->lent = lent;
    loan->memory = memory;
    if (is_in_place)
        wf_array_point(loan->values, lent);
}

void wf_loan_open(weft_context *context, wf_loan *loan, bool is_read)
{
    if (!loan || loan->is_open || !wf_accept_memory(context, loan->memory))
        return;
    if (is_read && !loan->is_in_place)
        wf_array_write_all(context, loan->values, &loan->count, loan->lent);
    wf_array_take_writes(loan->values);
    loan->is_open = true;
    loan->next = context->loans;
    context->loans = loan;
}

/* A loan that a callback finds open is on the list of the call around it, which closes it. */
void wf_loan_close(weft_context *context, wf_loan *loan)
{
    wf_loan **link = &context->loans;
    while (*link && *link != loan)
        link = &(*link)->next;
    if (!loan || !*link)
        return;
    *link = loan->next;
    loan->is_open = false;
    if (!loan->is_in_place && wf_array_take_writes(loan->values))
        wf_array_read_all(context, loan->values, &loan->count, loan->lent);
    else if (loan->is_in_place && loan->memory == WEFT_HOST)
        wf_wait(context);
}
