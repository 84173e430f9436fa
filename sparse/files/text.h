/* Reads a text file as lines of words, a buffer at a time.
 *
 * Lines end in LF, CRLF or CR. A comment runs from % or # to the end of its line. */
#pragma once

#include "input.h"

#include <locale.h>

typedef struct {
    wf_input *input;
    locale_t c_locale;
    char *buffer;
    char *cursor;     /* in the current line, which lies whole in the buffer; never at a blank */
    char *lines_end;  /* of the whole lines */
    char *data_end;   /* of the part of a line that follows them */
    bool has_returns; /* some of the whole lines have a CR */
    bool at_end;      /* no line is left */
    int64_t refills;
    int64_t records; /* reached since the last read */
    int64_t filler;  /* bytes read that no record accounts for */
} wf_text;

/* A piece of the current line. */
typedef struct {
    int length;
    const char *start;
} wf_word;

/* Starts on the next line of `input`. Call wf_text_close after a failure too. */
bool wf_text_open(wf_text *text, wf_input *input);
void wf_text_close(wf_text *text);

/* Move to the next line, and to the next line with more than a comment. Where there is none they
 * succeed, and set `at_end`. */
bool wf_text_next_line(wf_text *text);
bool wf_text_next_record(wf_text *text);

/* From the start of a line, passes `most` records or all that are left, counting them in
 * `*skipped`, and stops at the next. */
bool wf_text_skip_records(wf_text *text, int64_t most, int64_t *skipped);

/* From a record, passes the `*records` that are in the buffer, but at most `most`, and makes
 * `batch` a copy that starts on the first. That is open on an empty part of the input, and is good
 * even if reading on has failed. */
bool wf_text_hand_over(wf_text *text, int64_t most, wf_text *batch, int64_t *records);

/* Moves `*position` on to the start of a line, unless it is at one, or to the end of a file that
 * has a `size`. */
bool wf_text_find_line_start(const wf_input *input, int64_t *position);

/* Whether the line has nothing left but perhaps a comment. */
bool wf_text_line_is_done(const wf_text *text);

/* The word at the cursor, even in a comment; empty at the end of the line. */
wf_word wf_text_peek_word(const wf_text *text);
wf_word wf_text_take_word(wf_text *text);

/* Whether `word` is `lower_case` in any letter case. */
bool wf_word_is(wf_word word, const char *lower_case);

/* The start of a word, fit for a message: its unprintable bytes are '?'. */
typedef struct {
    char text[41];
} wf_quote;
wf_quote wf_word_quote(wf_word word);

/* These fail with a message in which `what` names the item, such as "row index". */
bool wf_text_take_integer(wf_text *text, const char *what, int64_t *value);
bool wf_text_take_real(wf_text *text, const char *what, double *value);
bool wf_text_expect_line_end(wf_text *text, const char *what);
