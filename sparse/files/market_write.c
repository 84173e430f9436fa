#include "market.h"

#include <inttypes.h>

void wf_market_write_header(wf_writer *writer)
{
    const wf_outline *outline = &writer->outline;
    wf_output *output = &writer->output;
    wf_output_print(output, "%%%%MatrixMarket matrix %s %s general\n",
                    outline->is_vector ? "array" : "coordinate",
                    outline->is_complex ? "complex" : "real");
    if (outline->is_vector)
        wf_output_print(output, "%" PRId64 " 1\n", outline->rows);
    else
        wf_output_print(output, "%" PRId64 " %" PRId64 " %" PRId64 "\n", outline->rows,
                        outline->cols, outline->entries);
}

/* Floats get 17 digits too, so that they read back exactly as doubles. */
static void write_value(wf_writer *writer, weft_complex value)
{
    if (writer->outline.is_complex)
        wf_output_print(&writer->output, "%.17g %.17g\n", value.re, value.im);
    else
        wf_output_print(&writer->output, "%.17g\n", value.re);
}

static void write_entry(wf_writer *writer, wf_entry entry)
{
    wf_output_print(&writer->output, "%" PRId64 " %" PRId64 " ", entry.row + 1, entry.column + 1);
    write_value(writer, entry.value);
}

void wf_market_write_records(wf_writer *writer, wf_section section, const void *records,
                             int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        if (section == WF_ENTRIES)
            write_entry(writer, ((const wf_entry *)records)[k]);
        else
            write_value(writer, ((const weft_complex *)records)[k]);
}
