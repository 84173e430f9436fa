#include "market.h"

#include "decimal.h"

#include <inttypes.h>
#include <string.h>

/* ---- The banner ---- */

enum { MOST_CHOICES = 6 };

/* A place in the banner, and the words that it takes. */
typedef struct {
    const char *name, *valid;
    struct {
        const char *word;
        int meaning;
    } choices[MOST_CHOICES];
} qualifier;

static const qualifier object = {
    "object", "matrix or vector", {{"matrix", false}, {"vector", true}}};
static const qualifier format = {
    "format", "coordinate or array", {{"coordinate", WF_COORDINATE}, {"array", WF_ARRAY}}};
static const qualifier field = {"field",
                                "real, double, integer, complex or pattern",
                                {{"real", 1},
                                 {"double", 1},
                                 {"integer", 1},
                                 {"unsigned-integer", 1} /* SciPy's */,
                                 {"complex", 2},
                                 {"pattern", 0}}};
static const qualifier symmetry = {"symmetry",
                                   "general, symmetric, skew-symmetric or hermitian",
                                   {{"general", WF_GENERAL},
                                    {"symmetric", WF_SYMMETRIC},
                                    {"skew-symmetric", WF_SKEW_SYMMETRIC},
                                    {"hermitian", WF_HERMITIAN}}};

static bool take_qualifier(wf_text *text, const qualifier *place, int *meaning)
{
    const wf_word word = wf_text_take_word(text);
    for (int i = 0; i < MOST_CHOICES && place->choices[i].word; i++)
        if (wf_word_is(word, place->choices[i].word)) {
            *meaning = place->choices[i].meaning;
            return true;
        }
    const wf_quote quote = wf_word_quote(word);
    return wf_input_fail(text->input, "the banner's %s must be %s, not '%s'", place->name,
                         place->valid, quote.text);
}

static bool read_banner(wf_text *text, wf_market_header *header)
{
    int is_vector = 0, layout = 0, numbers = 0, storage = 0;
    wf_text_take_word(text);
    if (!take_qualifier(text, &object, &is_vector) || !take_qualifier(text, &format, &layout) ||
        !take_qualifier(text, &field, &numbers) || !take_qualifier(text, &symmetry, &storage) ||
        !wf_text_expect_line_end(text, "banner"))
        return false;
    if (layout == WF_ARRAY && numbers == 0)
        return wf_input_fail(text->input, "an array cannot be a pattern");
    *header = (wf_market_header){.layout = (wf_market_layout)layout,
                                 .symmetry = (wf_symmetry)storage,
                                 .is_vector = is_vector,
                                 .numbers = numbers,
                                 .banner_line = text->input->line};
    return true;
}

/* ---- The size line ---- */

enum { SHORTEST_WORD = 2 }; /* a digit, and a blank or a line end */

static int64_t array_entries(const wf_market_header *header)
{
    const int64_t n = header->rows;
    if (header->symmetry == WF_GENERAL)
        return n * header->cols;
    return header->symmetry == WF_SKEW_SYMMETRIC ? n * (n - 1) / 2 : n * (n + 1) / 2;
}

static bool read_size(wf_text *text, wf_market_header *header)
{
    if (text->at_end)
        return wf_input_fail(text->input, "the file ends before its size line");
    header->cols = 1;
    if (!wf_text_take_integer(text, "number of rows", &header->rows) ||
        (!header->is_vector && !wf_text_take_integer(text, "number of columns", &header->cols)) ||
        (header->layout == WF_COORDINATE &&
         !wf_text_take_integer(text, "number of entries", &header->entries)) ||
        !wf_text_expect_line_end(text, "size") ||
        !wf_check_shape(text->input, header->rows, header->cols))
        return false;
    if (header->entries < 0)
        return wf_input_fail(text->input, "the number of entries is negative");
    if (header->symmetry != WF_GENERAL && header->rows != header->cols)
        return wf_input_fail(text->input,
                             "a %" PRId64 " x %" PRId64 " matrix is not square, so its banner "
                             "must say 'general'",
                             header->rows, header->cols);
    if (header->layout == WF_ARRAY)
        header->entries = array_entries(header);
    const int indices = header->layout == WF_COORDINATE ? 2 - header->is_vector : 0;
    return wf_check_promise(text->input, header->entries,
                            SHORTEST_WORD * (indices + header->numbers),
                            wf_entry_size(wf_market_parts(header)));
}

/* ---- Files without a banner ---- */

/* Whether the line is one word that starts as a number does. */
static bool starts_plain_column(const wf_text *text)
{
    wf_text ahead = *text;
    double value = 0;
    wf_text_take_word(&ahead);
    return wf_text_line_is_done(&ahead) && wf_scan_real(text->cursor, text->c_locale, &value);
}

/* The third line of a Harwell-Boeing file starts with the matrix's type, such as RUA. */
static bool is_harwell_boeing(wf_text *text)
{
    static const char *const letters[] = {"RCIPQrcipq", "SUHZRsuhzr", "AEae"};
    while (text->input->line < 3 && !text->at_end)
        if (!wf_text_next_line(text))
            return false;
    const wf_word type = wf_text_peek_word(text);
    bool matches = text->input->line == 3 && type.length == 3;
    for (int i = 0; i < 3 && matches; i++)
        matches = strchr(letters[i], type.start[i]) != NULL;
    return matches;
}

static bool refuse_other_format(wf_text *text)
{
    const wf_input place = *text->input;
    if (memchr(text->buffer, '\0', (size_t)(text->data_end - text->buffer)))
        return wf_input_fail(&place, WF_UNKNOWN_BINARY);
    if (is_harwell_boeing(text))
        return wf_input_fail(&place, "Harwell-Boeing and Rutherford-Boeing files are not read; "
                                     "convert this one to Matrix Market");
    return wf_input_fail(&place, "expected a banner such as '%%%%MatrixMarket matrix coordinate "
                                 "real general', a column of numbers, or PETSc binary data");
}

bool wf_market_read_header(wf_text *text, wf_market_header *header)
{
    int64_t misspelt_line = 0;
    wf_quote misspelt = {0};
    while (!text->at_end && wf_text_line_is_done(text)) {
        const wf_word word = wf_text_peek_word(text);
        if (wf_word_is(word, "%%matrixmarket") || wf_word_is(word, "%matrixmarket"))
            return read_banner(text, header) && wf_text_next_record(text) &&
                   read_size(text, header) && wf_text_next_record(text);
        if (misspelt_line == 0 && word.length > 2 && strncmp(word.start, "%%", 2) == 0) {
            misspelt_line = text->input->line;
            misspelt = wf_word_quote(word);
        }
        if (!wf_text_next_line(text))
            return false;
    }
    if (misspelt_line > 0) { /* else a size line could pass for the first value of a column */
        text->input->line = misspelt_line;
        return wf_input_fail(text->input, "the banner must start with '%%%%MatrixMarket', not '%s'",
                             misspelt.text);
    }
    if (text->at_end)
        return wf_input_fail(text->input, "the file is empty, or has only comments");
    if (!starts_plain_column(text))
        return refuse_other_format(text);
    *header = (wf_market_header){.layout = WF_PLAIN_COLUMN,
                                 .numbers = 1,
                                 .rows = WF_MAX_DIMENSION,
                                 .cols = 1,
                                 .entries = WF_MAX_DIMENSION};
    return true;
}
