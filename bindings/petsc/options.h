/* The -weft_KEY options of one KSP or PC. */
#pragma once

#include "common.h"

enum { MOST_OPTIONS = 128, MOST_WORDS_SIZE = 8192 };

/* In the order of weft_option_describe; NULL where none was given. */
typedef struct {
    char *value[MOST_OPTIONS];
} option_values;

/* Reads the database under `object`'s prefix, within its SetFromOptions. Unknown keys are errors.
 */
PetscErrorCode options_read(option_values *options, PetscObject object,
                            option_items PetscOptionsObject, bool *have_changed);
PetscErrorCode options_clear(option_values *options);

/* NULL if it was not given. */
const char *options_value(const option_values *options, const char *key);

/* Appends " key=value" for each that was given. */
PetscErrorCode options_append(const option_values *options, char words[MOST_WORDS_SIZE]);
