#include "market.h"

#include <inttypes.h>

typedef struct {
    int64_t row, column; /* from 0 */
} position;

static bool take_index(wf_text *text, const char *what, int64_t size, int64_t *index)
{
    int64_t from_one = 0;
    if (!wf_text_take_integer(text, what, &from_one))
        return false;
    if (from_one < 1 || from_one > size)
        return wf_input_fail(text->input, "the %s %" PRId64 " is outside 1 to %" PRId64 "%s", what,
                             from_one, size, from_one == 0 ? "; Matrix Market counts from 1" : "");
    *index = from_one - 1;
    return true;
}

static bool take_position(wf_text *text, const wf_market_header *header, position *at)
{
    return take_index(text, "row index", header->rows, &at->row) &&
           (header->is_vector || take_index(text, "column index", header->cols, &at->column));
}

/* Where an array's column starts: one with a symmetry stores only its lower triangle. */
static position column_start(wf_symmetry symmetry, int64_t column)
{
    const int64_t row = symmetry == WF_GENERAL ? 0 : column + (symmetry == WF_SKEW_SYMMETRIC);
    return (position){row, column};
}

static bool take_value(wf_text *text, int numbers, weft_complex *value)
{
    *value = (weft_complex){1, 0}; /* of a pattern */
    return (numbers < 1 || wf_text_take_real(text, "value", &value->re)) &&
           (numbers < 2 || wf_text_take_real(text, "imaginary part", &value->im));
}

/* `rows` are the share's. A plain column's length is unknown until its end, so its values are dealt
 * in turn instead. */
static bool is_kept(const wf_market_header *header, wf_share share, wf_range rows, position at)
{
    if (header->layout == WF_PLAIN_COLUMN)
        return at.row % share.count == share.index;
    return wf_range_has(rows, at.row) ||
           (header->symmetry != WF_GENERAL && wf_range_has(rows, at.column));
}

static bool make_room(wf_entries *entries, int64_t promised, const wf_input *input)
{
    return wf_entries_reserve(entries, wf_next_capacity(entries->capacity, promised), input);
}

/* Reads the rest of the current line, as the value at `at`. */
static bool keep_entry(wf_text *text, const wf_market_header *header, position at,
                       wf_entries *entries)
{
    weft_complex value;
    if (!take_value(text, header->numbers, &value) || !wf_text_expect_line_end(text, "entry"))
        return false;
    if (header->symmetry == WF_SKEW_SYMMETRIC && at.row == at.column &&
        (value.re != 0 || value.im != 0))
        return wf_input_fail(text->input, "the diagonal of a skew-symmetric matrix must be zero");
    if (entries->count == entries->capacity && !make_room(entries, header->entries, text->input))
        return false;
    wf_entries_append(entries, at.row, at.column, value);
    return true;
}

/* The values of other shares are neither converted nor checked: their owners do that. */
static bool read_entries(wf_text *text, wf_market_header *header, wf_share share,
                         wf_entries *entries)
{
    const int64_t promised = header->entries;
    const wf_range rows = wf_share_evenly(share, header->rows);
    position at = column_start(header->symmetry, 0);
    entries->parts = header->numbers == 2 ? 2 : 1;
    if (!make_room(entries, promised, text->input))
        return false;
    int64_t seen = 0;
    for (; !text->at_end; seen++) {
        if (seen == promised)
            return wf_input_fail(text->input,
                                 "there are more entries than the %" PRId64 " expected", promised);
        if ((header->layout == WF_COORDINATE && !take_position(text, header, &at)) ||
            (is_kept(header, share, rows, at) && !keep_entry(text, header, at, entries)) ||
            !wf_text_next_record(text))
            return false;
        if (header->layout != WF_COORDINATE && ++at.row == header->rows)
            at = column_start(header->symmetry, at.column + 1);
    }
    if (header->layout == WF_PLAIN_COLUMN)
        header->rows = seen;
    else if (seen < promised)
        return wf_input_fail(text->input, "the file ends after %" PRId64 " of %" PRId64 " entries",
                             seen, promised);
    return true;
}

bool wf_market_read(wf_input *input, wf_share share, wf_file *file)
{
    wf_text text;
    wf_market_header header = {0};
    wf_entries entries = {0};
    bool read = wf_text_open(&text, input) && wf_market_read_header(&text, &header) &&
                read_entries(&text, &header, share, &entries);
    wf_text_close(&text);

    const wf_range rows = wf_share_evenly(share, read ? header.rows : 0);
    input->line = header.banner_line; /* which is what a repeated pair contradicts */
    read = read && wf_entries_mirror(&entries, header.symmetry, rows, input);
    file->rows = header.rows;
    file->first_row = rows.first;
    file->matrix = wf_entries_release(&entries, rows.count, header.cols);
    return read;
}
