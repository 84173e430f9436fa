#include "text.h"

#include "decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { BUFFER_SIZE = WF_READ_BUFFER_SIZE };
enum { MOST_FILLER = 1 << 24, BYTES_PER_RECORD = 1024 /* Matrix Market's longest line */ };

/* ---- Characters. Those of <ctype.h> would depend on the locale. ---- */

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static bool ends_line(char c)
{
    return c == '\n' || c == '\r';
}

static bool starts_comment(char c)
{
    return c == '%' || c == '#';
}

static void move_past_blanks(wf_text *text, char *from)
{
    while (is_blank(*from))
        from++;
    text->cursor = from;
}

/* ---- Lines ---- */

/* Makes room in a buffer that one line fills, by dropping the comment read so far. */
static bool shorten_comment(wf_text *text)
{
    for (char *at = text->buffer; at < text->buffer + BUFFER_SIZE / 2; at++)
        if (starts_comment(*at)) {
            const char last = text->data_end[-1]; /* it may be the CR that ends the line */
            at[1] = last;
            text->data_end = at + 2;
            return true;
        }
    return wf_input_fail(text->input, "the line is longer than %d characters", BUFFER_SIZE / 2);
}

/* Gzip data and pipes can go on almost for ever at no cost to their maker. */
static bool limit_filler(wf_text *text, int64_t bytes_read)
{
    const wf_input *input = text->input;
    text->filler = MAX(text->filler - text->records * BYTES_PER_RECORD, 0) + bytes_read;
    text->records = 0;
    return text->filler <= MOST_FILLER || !input->stream || input->size > 0 ||
           wf_input_fail(input,
                         "comments and blanks go on for more than %d MiB, which only a plain file "
                         "may have",
                         MOST_FILLER >> 20);
}

/* A final CR does not count yet, since its LF may follow. */
static char *end_of_whole_lines(const wf_text *text)
{
    char *end = text->data_end - (text->data_end[-1] == '\r');
    while (end > text->buffer && !ends_line(end[-1]))
        end--;
    return end;
}

/* Replaces the whole lines with at least one new one, unless the file has ended. */
static bool refill(wf_text *text)
{
    const size_t kept = (size_t)(text->data_end - text->lines_end);
    memmove(text->buffer, text->lines_end, kept);
    text->data_end = text->buffer + kept;
    text->lines_end = text->buffer;
    text->refills++;
    while (text->lines_end == text->buffer) {
        if (text->data_end == text->buffer + BUFFER_SIZE && !shorten_comment(text))
            return false;
        const int64_t room = text->buffer + BUFFER_SIZE - text->data_end;
        const int64_t count = wf_input_read(text->input, text->data_end, room);
        if (count < 0 || !limit_filler(text, count))
            return false;
        if (count > 0) {
            text->data_end += count;
            text->lines_end = end_of_whole_lines(text);
        } else {
            text->at_end = text->data_end == text->buffer;
            *text->data_end++ = '\n';
            text->lines_end = text->data_end;
        }
    }
    text->has_returns =
        memchr(text->buffer, '\r', (size_t)(text->lines_end - text->buffer)) != NULL;
    move_past_blanks(text, text->buffer);
    return true;
}

static bool starts_with(const wf_text *text, const char *bytes)
{
    return strncmp(text->buffer, bytes, strlen(bytes)) == 0;
}

bool wf_text_open(wf_text *text, wf_input *input)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const bool starts_file = wf_input_position(input) == 0;
    input->line++;
    *text = (wf_text){.input = input, .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    if (!text->c_locale)
        return wf_fail(input->failure, WEFT_OUT_OF_MEMORY, "%s: out of host memory", input->path);
    text->buffer = text->lines_end = text->data_end =
        wf_allocate(input->failure, BUFFER_SIZE + WF_SCAN_OVERREACH, 1);
    if (!text->buffer || !refill(text))
        return false;
    if (!starts_file)
        return true;
    if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF") ||
        (text->data_end - text->buffer > 3 && text->buffer[1] == 0 && text->buffer[3] == 0))
        return wf_input_fail(input, "the text is UTF-16; save it as ASCII or UTF-8");
    if (starts_with(text, byte_order_mark))
        move_past_blanks(text, text->buffer + strlen(byte_order_mark));
    return true;
}

void wf_text_close(wf_text *text)
{
    if (text->c_locale)
        freelocale(text->c_locale);
    free(text->buffer);
}

static char *end_of_line(const wf_text *text)
{
    char *at = text->cursor;
    if (*at != '\n' && !text->has_returns)
        return rawmemchr(at, '\n');
    while (!ends_line(*at))
        at++;
    return at;
}

bool wf_text_next_line(wf_text *text)
{
    char *at = end_of_line(text);
    at += at[0] == '\r' && at + 1 < text->lines_end && at[1] == '\n' ? 2 : 1;
    text->input->line++;
    if (at < text->lines_end)
        move_past_blanks(text, at);
    else if (!refill(text))
        return false;
    if (text->at_end) /* blame the last line, not one past it */
        text->input->line--;
    return true;
}

bool wf_text_next_record(wf_text *text)
{
    do {
        if (!wf_text_next_line(text))
            return false;
    } while (!text->at_end && wf_text_line_is_done(text));
    text->records++;
    return true;
}

/* From a record, runs over at most `most` more, in blocks that the compiler vectorises, while each
 * line plainly starts with one. Returns how many, and leaves the cursor somewhere in the last. */
static int64_t run_over_records(wf_text *text, int64_t most)
{
    enum { BLOCK = 128 };
    int64_t passed = 0;
    char *block = text->cursor;
    for (; text->lines_end - block > BLOCK; block += BLOCK) {
        unsigned char lines = 0, doubts = 0;
        for (int i = 0; i < BLOCK; i++) {
            const signed char c = (signed char)block[i], next = (signed char)block[i + 1];
            lines += c == '\n';
            doubts |= ((c == '\n') & (next <= '%')) | ((c == '\r') & (next != '\n'));
        }
        if (doubts || lines > most - passed)
            break;
        passed += lines;
    }
    text->cursor = block;
    text->input->line += passed;
    text->records += passed;
    return passed;
}

/* From a record, passes at least it and at most `most`, up to the first that needs a refill. */
static bool skip_buffered_records(wf_text *text, int64_t most, int64_t *skipped)
{
    *skipped = 0;
    for (const int64_t refills = text->refills; *skipped < most && text->refills == refills;) {
        *skipped += 1 + run_over_records(text, most - *skipped - 1);
        if (!wf_text_next_record(text))
            return false;
    }
    return true;
}

bool wf_text_hand_over(wf_text *text, int64_t most, wf_text *batch, int64_t *records)
{
    batch->cursor = batch->buffer;
    batch->lines_end = batch->data_end =
        mempcpy(batch->buffer, text->cursor, (size_t)(text->lines_end - text->cursor));
    batch->has_returns = text->has_returns;
    batch->at_end = false;
    batch->input->line = text->input->line;
    return skip_buffered_records(text, most, records);
}

bool wf_text_skip_records(wf_text *text, int64_t most, int64_t *skipped)
{
    *skipped = 0;
    if (!text->at_end && wf_text_line_is_done(text) && !wf_text_next_record(text))
        return false;
    bool read = true;
    for (int64_t more = 0; read && *skipped < most && !text->at_end; *skipped += more)
        read = skip_buffered_records(text, most - *skipped, &more);
    return read;
}

bool wf_text_find_line_start(const wf_input *input, int64_t *position)
{
    while (*position > 0 && *position < input->size) {
        char bytes[BUFSIZ];
        wf_input ahead =
            wf_input_part(input, (wf_range){*position - 1, sizeof bytes}, input->failure);
        const int64_t count = wf_input_read(&ahead, bytes, sizeof bytes);
        if (count < 2)
            return wf_input_fail(&ahead, "the file changed while it was being read");
        for (const char *at = bytes; at + 1 < bytes + count; at++, ++*position)
            if (at[0] == '\n' || (at[0] == '\r' && at[1] != '\n'))
                return true;
    }
    return true;
}

bool wf_text_line_is_done(const wf_text *text)
{
    return ends_line(*text->cursor) || starts_comment(*text->cursor);
}

/* ---- Words and numbers ---- */

wf_word wf_text_peek_word(const wf_text *text)
{
    wf_word word = {.start = text->cursor};
    while (!is_blank(word.start[word.length]) && !ends_line(word.start[word.length]))
        word.length++;
    return word;
}

wf_word wf_text_take_word(wf_text *text)
{
    const wf_word word = wf_text_peek_word(text);
    move_past_blanks(text, text->cursor + word.length);
    return word;
}

bool wf_word_is(wf_word word, const char *lower_case)
{
    if ((size_t)word.length != strlen(lower_case))
        return false;
    for (int i = 0; i < word.length; i++) {
        const char c = word.start[i];
        if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != lower_case[i])
            return false;
    }
    return true;
}

wf_quote wf_word_quote(wf_word word)
{
    wf_quote quote = {0};
    for (int i = 0; i < word.length && i + 1 < (int)sizeof quote.text; i++)
        quote.text[i] = (char)(word.start[i] >= ' ' && word.start[i] <= '~' ? word.start[i] : '?');
    return quote;
}

/* Fails with a message that quotes the word at the cursor. */
static bool refuse_word(const wf_text *text, const char *what, const char *fault)
{
    if (wf_text_line_is_done(text))
        return wf_input_fail(text->input, "the %s is missing", what);
    const wf_quote quote = wf_word_quote(wf_text_peek_word(text));
    return wf_input_fail(text->input, "the %s %s: '%s'", what, fault, quote.text);
}

/* A comment does not end a number: "5%" and "1.#INF" must not pass for 5 and 1. */
static bool is_end_of_number(const char *end)
{
    return end && (is_blank(*end) || ends_line(*end));
}

bool wf_text_take_integer(wf_text *text, const char *what, int64_t *value)
{
    char *end = wf_scan_integer(text->cursor, value);
    if (!is_end_of_number(end))
        return refuse_word(text, what, "is not an integer");
    if (llabs(*value) == INT64_MAX)
        return refuse_word(text, what, "is too large");
    move_past_blanks(text, end);
    return true;
}

bool wf_text_take_real(wf_text *text, const char *what, double *value)
{
    char *end = wf_scan_real(text->cursor, text->c_locale, value);
    if (end && *end == ',')
        return refuse_word(text, what,
                           "has a comma; write a decimal point, and blanks between numbers");
    if (!is_end_of_number(end))
        return refuse_word(text, what, "is not a finite number");
    if (!isfinite(*value))
        return refuse_word(text, what, "overflows a double");
    move_past_blanks(text, end);
    return true;
}

bool wf_text_expect_line_end(wf_text *text, const char *what)
{
    return wf_text_line_is_done(text) || refuse_word(text, what, "is followed by an extra word");
}
