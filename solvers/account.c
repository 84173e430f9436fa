#include "solver.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void wf_account_add(wf_account *account, const char *format, ...)
{
    char clause[WF_ACCOUNT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(clause, sizeof clause, format, arguments);
    va_end(arguments);
    const size_t used = strlen(account->text);
    (void)snprintf(account->text + used, sizeof account->text - used, "%s%.*s", used ? "; " : "",
                   (int)(sizeof clause - used), clause);
}

weft_status weft_solver_get_choices(weft_solver *solver, const char **text)
{
    if (!solver || !text)
        return wf_refuse("%s: %s is NULL", __func__, solver ? "text" : "solver");
    wf_enter(solver->a.context);
    *text = solver->account.text;
    return wf_finish(solver->a.context);
}
