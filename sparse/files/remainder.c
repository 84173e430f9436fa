#include "remainder.h"

#include <stdlib.h>
#include <string.h>

bool wf_remainder_open(wf_remainder *rest, wf_input *input, bool hold)
{
    *rest = (wf_remainder){.input = input, .start = wf_input_position(input)};
    return hold ? wf_input_read_up_to(input, INT64_MAX, &rest->held, &rest->size)
                : wf_input_measure_rest(input, &rest->size);
}

void wf_remainder_close(wf_remainder *rest)
{
    free(rest->held);
}

bool wf_remainder_copy(const wf_remainder *rest, wf_range part, void *bytes)
{
    if (rest->held) {
        memcpy(bytes, (const char *)rest->held + part.first, (size_t)part.count);
        return true;
    }
    return (wf_input_seek(rest->input, rest->start + part.first) &&
            wf_input_read_exactly(rest->input, bytes, part.count)) ||
           wf_input_fail(rest->input, "the file changed while it was being read");
}

void *wf_remainder_take(wf_remainder *rest, wf_range part, int64_t room)
{
    const bool in_place = rest->held && part.first == 0;
    void *bytes = NULL;
    if (in_place) {
        bytes = rest->held;
        rest->held = NULL;
    }
    if (wf_input_resize(rest->input, &bytes, room, 1) &&
        (in_place || wf_remainder_copy(rest, part, bytes)))
        return bytes;
    free(bytes);
    return NULL;
}
