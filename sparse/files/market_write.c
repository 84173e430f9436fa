#include "market.h"

#include "scalar_type.h"

#include <inttypes.h>
#include <stdio.h>

static int put_header(wf_section *section, char *bytes)
{
    const wf_content *all = section->content;
    const char *field = wf_is_complex(all->own.type) ? "complex" : "real";
    if (all->is_vector)
        return snprintf(bytes, WF_LONGEST_RECORD,
                        "%%%%MatrixMarket matrix array %s general\n%" PRId64 " 1\n", field,
                        all->rows);
    return snprintf(bytes, WF_LONGEST_RECORD,
                    "%%%%MatrixMarket matrix coordinate %s general\n%" PRId64 " %" PRId64
                    " %" PRId64 "\n",
                    field, all->rows, all->cols, all->entries);
}

/* Floats get 17 digits too, so that they read back exactly as doubles. */
static int put_value(wf_section *section, char *bytes)
{
    const weft_arrays *own = &section->content->own;
    const weft_complex value = wf_value_at(own->type, own->value, section->next);
    if (wf_is_complex(own->type))
        return snprintf(bytes, WF_LONGEST_RECORD / 2, "%.17g %.17g\n", value.re, value.im);
    return snprintf(bytes, WF_LONGEST_RECORD / 2, "%.17g\n", value.re);
}

static int put_entry(wf_section *section, char *bytes)
{
    const wf_content *content = section->content;
    const int64_t *start = content->own.row, *column = content->own.column;
    while (start[section->row + 1] <= section->next)
        section->row++;
    const int size = snprintf(bytes, WF_LONGEST_RECORD / 2, "%" PRId64 " %" PRId64 " ",
                              content->first_row + section->row + 1, column[section->next] + 1);
    return size + put_value(section, bytes + size);
}

wf_sections wf_market_sections(const weft_context *context, const wf_content *content)
{
    return (wf_sections){
        {{.put = put_header, .records = context->rank == 0},
         {.put = content->is_vector ? put_value : put_entry, .records = content->own.entries}}};
}
