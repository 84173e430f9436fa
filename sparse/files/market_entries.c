/* The lines of a Matrix Market file that follow its header. */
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

/* Of value `index`, which the array must have. */
static position position_in_array(const wf_market_header *header, int64_t index)
{
    if (header->symmetry == WF_GENERAL)
        return (position){index % header->rows, index / header->rows};
    position at = column_start(header->symmetry, 0);
    for (; index >= header->rows - at.row; at = column_start(header->symmetry, at.column + 1))
        index -= header->rows - at.row;
    at.row += index;
    return at;
}

static bool take_value(wf_text *text, int numbers, weft_complex *value)
{
    *value = (weft_complex){1, 0}; /* of a pattern */
    return (numbers < 1 || wf_text_take_real(text, "value", &value->re)) &&
           (numbers < 2 || wf_text_take_real(text, "imaginary part", &value->im));
}

/* Reads the rest of the current line, as the value at `at`. */
static bool take_entry(wf_text *text, const wf_market_header *header, position at,
                       wf_entries *entries)
{
    weft_complex value;
    if (!take_value(text, header->numbers, &value) || !wf_text_expect_line_end(text, "entry"))
        return false;
    if (header->symmetry == WF_SKEW_SYMMETRIC && at.row == at.column &&
        (value.re != 0 || value.im != 0))
        return wf_input_fail(text->input, "the diagonal of a skew-symmetric matrix must be zero");
    wf_entries_append(entries, at.row, at.column, value);
    return true;
}

bool wf_market_read_entries(wf_text *text, const wf_market_header *header, int64_t *next,
                            wf_entries *entries)
{
    const bool has_positions = header->layout == WF_COORDINATE;
    position at = {0};
    if (!has_positions && *next < header->entries)
        at = position_in_array(header, *next);
    for (; !text->at_end && entries->count < entries->capacity && *next < header->entries;
         ++*next) {
        if ((has_positions && !take_position(text, header, &at)) ||
            !take_entry(text, header, at, entries) || !wf_text_next_record(text))
            return false;
        if (!has_positions && ++at.row == header->rows)
            at = column_start(header->symmetry, at.column + 1);
    }
    return text->at_end || *next < header->entries ||
           wf_input_fail(text->input, "there are more entries than the %" PRId64 " expected",
                         header->entries);
}

bool wf_market_check_end(const wf_input *input, const wf_market_header *header, int64_t seen)
{
    return header->layout == WF_PLAIN_COLUMN || seen == header->entries ||
           wf_input_fail(input, "the file ends after %" PRId64 " of %" PRId64 " entries", seen,
                         header->entries);
}
