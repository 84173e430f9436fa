#include "encoder.h"

#include <stdlib.h>
#include <zlib.h>

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS, DEFAULT_MEMORY_LEVEL = 8 };

static wf_chunk format_records(const wf_encoder *encoder, wf_section *section)
{
    const int64_t most = (section->records - section->next) * WF_LONGEST_RECORD;
    const int64_t limit = most < encoder->chunk_size ? most : encoder->chunk_size;
    wf_chunk chunk = {.bytes = wf_allocate(encoder->failure, limit + WF_LONGEST_RECORD, 1)};
    const locale_t callers_locale = uselocale(encoder->c_locale);
    for (; chunk.bytes && chunk.size < limit && section->next < section->records; section->next++)
        chunk.size += section->put(section, chunk.bytes + chunk.size);
    uselocale(callers_locale);
    return chunk;
}

static wf_chunk gzip_member(wf_chunk plain, wf_failure *failure)
{
    z_stream stream = {.next_in = (Bytef *)plain.bytes, .avail_in = (uInt)plain.size};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     DEFAULT_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
        wf_fail(failure, WEFT_OUT_OF_MEMORY, "out of host memory for compression");
        return (wf_chunk){0};
    }
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    wf_chunk member = {.bytes = wf_allocate(failure, stream.avail_out, 1)};
    stream.next_out = (Bytef *)member.bytes;
    if (member.bytes && deflate(&stream, Z_FINISH) == Z_STREAM_END)
        member.size = (int64_t)stream.total_out;
    else
        wf_fail(failure, WEFT_SYSTEM_FAILURE, "zlib failed to compress");
    deflateEnd(&stream);
    return member;
}

wf_chunk wf_encode_chunk(const wf_encoder *encoder, wf_section *section)
{
    if (section->next == section->records || encoder->failure->status != WEFT_OK)
        return (wf_chunk){0};
    const wf_chunk plain = format_records(encoder, section);
    if (!encoder->compresses || plain.size == 0)
        return plain;
    const wf_chunk member = gzip_member(plain, encoder->failure);
    free(plain.bytes);
    return member;
}
