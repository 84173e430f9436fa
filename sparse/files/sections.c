#include "sections.h"

#include "values.h"

int wf_section_record_size(wf_section section)
{
    if (section == WF_ENTRIES)
        return sizeof(wf_entry);
    return section == WF_VALUES ? sizeof(weft_complex) : sizeof(int64_t);
}

int64_t wf_section_length(wf_section section, const weft_arrays *csr)
{
    return section == WF_ROW_LENGTHS ? csr->rows : csr->entries;
}

static wf_entry entry_at(wf_section_cursor *cursor, int64_t k)
{
    const weft_arrays *csr = cursor->csr;
    const int64_t *start = csr->row, *column = csr->column;
    while (start[cursor->row + 1] <= k)
        cursor->row++;
    return (wf_entry){cursor->first_row + cursor->row, column[k],
                      wf_value_at(csr->type, csr->value, k)};
}

void wf_section_take(wf_section_cursor *cursor, int64_t count, void *records)
{
    const weft_arrays *csr = cursor->csr;
    const int64_t *start = csr->row, *column = csr->column;
    for (int64_t i = 0, k = cursor->next; i < count; i++, k++)
        if (cursor->section == WF_ROW_LENGTHS)
            ((int64_t *)records)[i] = start[k + 1] - start[k];
        else if (cursor->section == WF_COLUMNS)
            ((int64_t *)records)[i] = column[k];
        else if (cursor->section == WF_VALUES)
            ((weft_complex *)records)[i] = wf_value_at(csr->type, csr->value, k);
        else
            ((wf_entry *)records)[i] = entry_at(cursor, k);
    cursor->next += count;
}
