#include "input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ZLIB_BUFFER_SIZE = 1 << 17, FIRST_CAPACITY = 1 << 12 };

static bool fail_in_place(const wf_input *input, weft_status status, const char *cause)
{
    if (input->line == 0)
        return wf_fail(input->failure, status, "%s: %s", input->path, cause);
    return wf_fail(input->failure, status, "%s:%" PRId64 ": %s", input->path, input->line, cause);
}

static bool fail_for_memory(const wf_input *input)
{
    return fail_in_place(input, WEFT_OUT_OF_MEMORY, "out of host memory");
}

bool wf_input_fail(const wf_input *input, const char *format, ...)
{
    char cause[WF_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail_in_place(input, WEFT_BAD_FILE, cause);
}

bool wf_input_open(wf_input *input, const char *path, wf_failure *failure)
{
    *input = (wf_input){.path = path, .stream = gzopen(path, "rbe"), .failure = failure};
    if (!input->stream)
        return errno == ENOMEM ? fail_for_memory(input)
                               : wf_input_fail(input, "cannot open: %s", strerror(errno));
    gzbuffer(input->stream, ZLIB_BUFFER_SIZE);
    return true;
}

void wf_input_close(wf_input *input)
{
    gzclose(input->stream);
}

int wf_input_peek(wf_input *input)
{
    const int byte = gzgetc(input->stream);
    return byte < 0 ? -1 : gzungetc(byte, input->stream);
}

int64_t wf_input_read(wf_input *input, void *bytes, int64_t size)
{
    const int count = gzread(input->stream, bytes, (unsigned)size);
    if (count > 0)
        return count;

    int error = Z_OK;
    const char *message = gzerror(input->stream, &error);
    if (error == Z_OK)
        return 0;
    if (error == Z_MEM_ERROR)
        fail_for_memory(input);
    else if (error == Z_ERRNO) /* zlib has kept "PATH: cause" */
        wf_input_fail(input, "cannot read%s", message + strlen(input->path));
    else
        wf_input_fail(input, "the gzip data are %s",
                      error == Z_BUF_ERROR ? "cut short" : "damaged");
    return -1;
}

bool wf_input_check_shape(const wf_input *input, int64_t rows, int64_t cols)
{
    if (rows < 0 || cols < 0)
        return wf_input_fail(input, "the size %" PRId64 " x %" PRId64 " is negative", rows, cols);
    if (rows > WF_MAX_DIMENSION || cols > WF_MAX_DIMENSION)
        return wf_input_fail(input,
                             "the size %" PRId64 " x %" PRId64
                             " is over the readers' limit of %d rows or columns",
                             rows, cols, WF_MAX_DIMENSION);
    return true;
}

bool wf_input_resize(const wf_input *input, void **array, int64_t count, int64_t size)
{
    void *resized = reallocarray(*array, count > 0 ? (size_t)count : 1, (size_t)size);
    if (!resized)
        return fail_for_memory(input);
    *array = resized;
    return true;
}

int64_t wf_next_capacity(int64_t capacity, int64_t promised)
{
    const int64_t doubled = capacity < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * capacity;
    return doubled < promised ? doubled : promised;
}
