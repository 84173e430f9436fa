#include "input.h"

#include "huge_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ZLIB_BUFFER_SIZE = WF_READ_BUFFER_SIZE / 2,
    FIRST_CAPACITY = 1 << 12,
    LARGEST_READ = 1 << 24
};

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

bool wf_input_open(wf_input *input, weft_context *context, const char *path)
{
    *input = (wf_input){.path = path, .context = context, .failure = &context->failure};
    input->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (input->descriptor < 0)
        return errno == ENOMEM ? fail_for_memory(input)
                               : wf_input_fail(input, "cannot open: %s", strerror(errno));
    input->stream = gzdopen(input->descriptor, "rb");
    if (!input->stream) {
        close(input->descriptor);
        return fail_for_memory(input);
    }
    gzbuffer(input->stream, ZLIB_BUFFER_SIZE);
    struct stat status;
    if (fstat(input->descriptor, &status) == 0 && S_ISREG(status.st_mode))
        *(wf_input_is_gzipped(input) ? &input->gzipped_size : &input->size) = status.st_size;
    context->bytes_read = 0;
    context->bytes_to_read = input->size + input->gzipped_size;
    return true;
}

void wf_input_close(wf_input *input)
{
    input->context->bytes_to_read = 0;
    gzclose(input->stream);
}

wf_input wf_input_part(const wf_input *whole, wf_range bytes, wf_failure *failure)
{
    return (wf_input){
        .path = whole->path, .descriptor = whole->descriptor, .left = bytes, .failure = failure};
}

int wf_input_peek(wf_input *input)
{
    const int byte = gzgetc(input->stream);
    return byte < 0 ? -1 : gzungetc(byte, input->stream);
}

static int64_t read_part(wf_input *part, void *bytes, int64_t size)
{
    wf_range *left = &part->left;
    if (left->count == 0)
        return 0;
    const int64_t count = TEMP_FAILURE_RETRY(
        pread(part->descriptor, bytes, (size_t)MIN(size, left->count), left->first));
    if (count < 0)
        wf_input_fail(part, "cannot read: %s", strerror(errno));
    else
        *left = (wf_range){left->first + count, left->count - count};
    if (count > 0 && part->progress)
        *part->progress += count;
    return count;
}

int64_t wf_input_read(wf_input *input, void *bytes, int64_t size)
{
    if (!input->stream)
        return read_part(input, bytes, size);
    const int count =
        gzread(input->stream, bytes, size < LARGEST_READ ? (unsigned)size : LARGEST_READ);
    input->context->bytes_read = gzoffset(input->stream);
    if (count > 0)
        return count;

    int error = Z_OK;
    const char *message = gzerror(input->stream, &error);
    if (error == Z_OK)
        return 0;
    if (error == Z_MEM_ERROR)
        fail_for_memory(input);
    else if (error == Z_ERRNO) /* zlib has kept "<fd:N>: cause" */
        wf_input_fail(input, "cannot read%s", strstr(message, ": "));
    else
        wf_input_fail(input, "the gzip data are %s",
                      error == Z_BUF_ERROR ? "cut short" : "damaged");
    return -1;
}

bool wf_input_read_up_to(wf_input *input, int64_t limit, void **bytes, int64_t *size)
{
    int64_t capacity = 0, count = 0;
    *size = 0;
    do {
        if (*size == capacity) {
            capacity = wf_next_capacity(capacity, limit);
            if (!wf_input_resize(input, bytes, capacity, 1))
                return false;
        }
        count = wf_input_read(input, (char *)*bytes + *size, capacity - *size);
        if (count < 0)
            return false;
        *size += count;
    } while (count > 0 && *size < limit);
    return true;
}

bool wf_input_read_exactly(wf_input *input, void *bytes, int64_t size)
{
    for (int64_t done = 0; done < size;) {
        const int64_t count = wf_input_read(input, (char *)bytes + done, size - done);
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

/* Reads the last byte, because seeking past the end of a file succeeds. */
bool wf_input_skip(wf_input *input, int64_t size)
{
    char last = 0;
    return size == 0 || (wf_input_seek(input, wf_input_position(input) + size - 1) &&
                         wf_input_read_exactly(input, &last, 1));
}

bool wf_input_seek(wf_input *input, int64_t position)
{
    return position == wf_input_position(input) ||
           gzseek(input->stream, position, SEEK_SET) == position;
}

int64_t wf_input_position(const wf_input *input)
{
    return input->stream ? gztell(input->stream) : input->left.first;
}

bool wf_input_is_gzipped(const wf_input *input)
{
    return !gzdirect(input->stream);
}

bool wf_input_measure_rest(wf_input *input, int64_t limit, int64_t *size)
{
    if (input->size > 0) {
        *size = MIN(limit, input->size - wf_input_position(input));
        return true;
    }
    char discarded[BUFSIZ];
    int64_t count = 1;
    for (*size = 0; *size < limit && count > 0; *size += count)
        count = wf_input_read(input, discarded, MIN(limit - *size, BUFSIZ));
    return count >= 0;
}

bool wf_input_resize(const wf_input *input, void **array, int64_t count, int64_t size)
{
    void *resized = reallocarray(*array, count > 0 ? (size_t)count : 1, (size_t)size);
    if (!resized)
        return fail_for_memory(input);
    wf_prefer_huge_pages(resized);
    *array = resized;
    return true;
}

int64_t wf_next_capacity(int64_t capacity, int64_t promised)
{
    const int64_t doubled = capacity < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * capacity;
    return doubled < promised ? doubled : promised;
}
