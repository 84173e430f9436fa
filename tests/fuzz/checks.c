#include "checks.h"

#include "files/files.h"
#include "ranks.h"
#include "scalar_type.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

void require(bool holds, const char *claim, const char *detail)
{
    if (holds)
        return;
    (void)fprintf(stderr, "It is not true that %s. %s\n", claim, detail);
    abort();
}

/* ---- Files ---- */

typedef struct {
    weft_status status;
    char cause[WF_MESSAGE_SIZE]; /* what follows the path */
    int64_t digest;
} outcome;

/* Short enough to be summed over a file's entries, in any order. */
static int64_t hash(int64_t row, int64_t column, weft_complex value)
{
    require(isfinite(value.re) && isfinite(value.im), "values are finite", "");
    const struct {
        int64_t row, column;
        weft_complex value;
    } entry = {row, column, value};
    return (int64_t)crc32(0, (const Bytef *)&entry, sizeof entry);
}

static int64_t digest_share(const wf_file *file)
{
    const weft_arrays *a = &file->matrix;
    int64_t digest = 0;
    for (int64_t k = 0, i = 0; k < a->entries; k++) {
        while (file->is_csr && wf_index_at(a, a->row, i + 1) <= k)
            i++;
        const int64_t row = file->is_csr ? file->first_row + i : wf_index_at(a, a->row, k);
        const int64_t column = wf_index_at(a, a->column, k);
        require(row >= 0 && row < file->rows && column >= 0 && column < a->cols,
                "entries lie within the matrix", "");
        digest += hash(row, column, wf_value_at(a->type, a->value, k));
    }
    for (int64_t i = 0; file->rhs && i < a->rows; i++)
        digest += hash(file->first_row + i, -1, wf_value_at(a->type, file->rhs, i));
    return digest + a->rows;
}

static outcome read_file(weft_context *context, int descriptor)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    wf_file file;
    outcome result = {0};
    if (wf_file_read(context, path, &file))
        result.digest = wf_ranks_sum(context, digest_share(&file)) +
                        hash(file.rows, file.matrix.cols, (weft_complex){file.matrix.type, 0});
    wf_file_free(&file);
    context->has_agreed_on_failure = false;
    result.status = wf_report(&context->failure);
    if (result.status != WEFT_OK) {
        const char *message = weft_error_message(), *cause = strchr(message, ':');
        require(cause && strncmp(message, "/proc/", 6) == 0, "a refusal names the file", message);
        for (const char *c = message; *c; c++)
            require(*c >= ' ' && *c <= '~', "a message is safe to show on a terminal", "");
        (void)snprintf(result.cause, sizeof result.cause, "%s", cause);
    }
    return result;
}

static outcome read_both_ways(weft_context *whole, weft_context *split, const uint8_t *bytes,
                              size_t size, const char *gzip_mode)
{
    const int descriptor = memfd_create("input", 0);
    gzFile file = gzdopen(dup(descriptor), gzip_mode);
    require(gzfwrite(bytes, 1, size, file) == size && gzclose(file) == Z_OK, "the input is saved",
            "");
    const outcome one = read_file(whole, descriptor), many = read_file(split, descriptor);
    close(descriptor);
    require(one.digest == many.digest && !one.status == !many.status,
            "splitting leaves the result alone", one.status ? one.cause : many.cause);
    /* Ranks have more memory between them, and meet a binary file's faults in another order. */
    const bool may_differ = split->ranks > 1 && (one.cause[1] == ' ' || many.cause[1] == ' ');
    require(may_differ || strcmp(one.cause, many.cause) == 0, "splitting leaves the message alone",
            many.cause);
    return one;
}

bool fuzz_readers(weft_context *whole, weft_context *split, const uint8_t *bytes, size_t size)
{
    const outcome plain = read_both_ways(whole, split, bytes, size, "wT");
    const bool is_gzipped = size >= 2 && bytes[0] == 0x1f && bytes[1] == 0x8b;
    if (!is_gzipped) {
        const outcome gzipped = read_both_ways(whole, split, bytes, size, "w0");
        require(plain.digest == gzipped.digest && !plain.status == !gzipped.status,
                "gzip leaves the result alone", plain.status ? plain.cause : gzipped.cause);
    }
    return plain.status == WEFT_OK;
}

/* ---- Options ---- */

bool fuzz_options(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    wf_options options = {0};
    wf_failure failure = {0};
    const bool accepted = wf_options_for_context(&options, text, &failure);
    require(accepted ? !failure.status : failure.status == WEFT_BAD_ARGUMENT && *failure.message,
            "options are accepted, or refused with a message", text);
    if (accepted) {
        require(isfinite(options.rtol) && options.atol >= 0 && options.memory >= 0 &&
                    options.workers <= WF_MAX_LANES && options.history <= WF_MOST_HISTORY &&
                    options.devices.count <= WF_MAX_GPUS &&
                    strnlen(options.trace, WF_PATH_SIZE) < WF_PATH_SIZE,
                "values are within their limits", text);
        wf_options again = options;
        require(wf_options_for_solver(&again, text, &failure) ||
                    strstr(failure.message, "belongs to the context"),
                "a solver takes a context's options but for the context's own", text);
        require(wf_options_fingerprint(&again) == wf_options_fingerprint(&options),
                "a second parse changes nothing", text);
    }
    free(text);
    return accepted;
}
