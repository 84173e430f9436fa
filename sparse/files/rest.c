#include "rest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FREE_UNUSED_BYTES = 1 << 26, UNUSED_PER_GZIPPED_BYTE = 16 };

/* The checksum of gzip data is at their end, so what is not used must be uncompressed too. */
static bool reach_checksum(wf_input *input)
{
    const int64_t most = FREE_UNUSED_BYTES + UNUSED_PER_GZIPPED_BYTE * input->gzipped_size;
    int64_t unused = 0;
    if (!wf_input_measure_rest(input, most + 1, &unused))
        return false;
    return unused <= most || wf_input_fail(input,
                                           "the gzip data go on for more than %" PRId64
                                           " unused bytes; uncompress the file first",
                                           most);
}

bool wf_rest_open(wf_rest *rest, wf_input *input, int64_t limit, bool hold)
{
    *rest = (wf_rest){.input = input, .start = wf_input_position(input)};
    const bool opened = hold ? wf_input_read_up_to(input, limit, &rest->held, &rest->size)
                             : wf_input_measure_rest(input, limit, &rest->size);
    return opened && (!wf_input_is_gzipped(input) || reach_checksum(input));
}

void wf_rest_close(wf_rest *rest)
{
    free(rest->held);
}

bool wf_rest_copy(const wf_rest *rest, wf_range part, void *bytes)
{
    if (rest->held) {
        memcpy(bytes, (const char *)rest->held + part.first, (size_t)part.count);
        return true;
    }
    return (wf_input_seek(rest->input, rest->start + part.first) &&
            wf_input_read_exactly(rest->input, bytes, part.count)) ||
           wf_input_fail(rest->input, "the file changed while it was being read");
}

void *wf_rest_take(wf_rest *rest, wf_range part, int64_t room)
{
    const bool in_place = rest->held && part.first == 0;
    void *bytes = NULL;
    if (in_place) {
        bytes = rest->held;
        rest->held = NULL;
    }
    if (wf_input_resize(rest->input, &bytes, room, 1) &&
        (in_place || wf_rest_copy(rest, part, bytes)))
        return bytes;
    free(bytes);
    return NULL;
}
