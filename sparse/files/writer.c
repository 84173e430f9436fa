#include "writer.h"

#include "market.h"
#include "petsc.h"

#include <string.h>

static bool ends_with(const char *path, const char *suffix)
{
    const size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

static bool names_matrix_market(const char *path)
{
    return ends_with(path, ".mtx") || ends_with(path, ".mtx.gz");
}

const wf_section *wf_writer_sections(const char *path, bool is_vector)
{
    static const wf_section vector[] = {WF_VALUES, WF_NO_SECTION};
    static const wf_section market[] = {WF_ENTRIES, WF_NO_SECTION};
    static const wf_section petsc[] = {WF_ROW_LENGTHS, WF_COLUMNS, WF_VALUES, WF_NO_SECTION};
    if (is_vector)
        return vector;
    return names_matrix_market(path) ? market : petsc;
}

bool wf_writer_open(wf_writer *writer, const char *path, wf_outline outline, wf_failure *failure)
{
    *writer = (wf_writer){.outline = outline};
    if (!wf_output_open(&writer->output, path, ends_with(path, ".gz"), failure))
        return false;
    if (names_matrix_market(path))
        wf_market_write_header(writer);
    else
        wf_petsc_write_header(writer);
    return true;
}

bool wf_writer_append(wf_writer *writer, wf_section section, const void *records, int64_t count)
{
    if (names_matrix_market(writer->output.path))
        wf_market_write_records(writer, section, records, count);
    else
        wf_petsc_write_records(writer, section, records, count);
    return wf_output_check(&writer->output);
}

bool wf_writer_close(wf_writer *writer)
{
    if (!names_matrix_market(writer->output.path))
        wf_petsc_write_trailer(writer);
    return wf_output_close(&writer->output);
}
