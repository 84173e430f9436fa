#include "failure.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char last_message[WF_MESSAGE_SIZE];
static pthread_mutex_t message_lock = PTHREAD_MUTEX_INITIALIZER;

const char *weft_error_message(void)
{
    return last_message;
}

bool wf_fail(wf_failure *failure, weft_status status, const char *format, ...)
{
    pthread_mutex_lock(&message_lock);
    if (failure->status == WEFT_OK) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(failure->message, sizeof failure->message, format, arguments);
        va_end(arguments);
        failure->status = status;
    }
    pthread_mutex_unlock(&message_lock);
    return false;
}

void wf_replace_failure(wf_failure *failure, weft_status status, const char *message)
{
    pthread_mutex_lock(&message_lock);
    (void)snprintf(failure->message, sizeof failure->message, "%s", message);
    failure->status = status;
    pthread_mutex_unlock(&message_lock);
}

weft_status wf_report(wf_failure *failure)
{
    const weft_status status = failure->status;
    if (status != WEFT_OK) {
        memcpy(last_message, failure->message, sizeof last_message);
        failure->status = WEFT_OK;
    }
    return status;
}

weft_status wf_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(last_message, sizeof last_message, format, arguments);
    va_end(arguments);
    return WEFT_BAD_ARGUMENT;
}

void *wf_allocate(wf_failure *failure, int64_t count, int64_t size)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, (size_t)size);
    if (!memory)
        wf_fail(failure, WEFT_OUT_OF_MEMORY, "out of host memory: %.0f bytes were needed",
                (double)count * (double)size);
    return memory;
}
