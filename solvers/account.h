/* The sentence that tells a user what `auto` chose, and how that fared. */
#pragma once

#include <stddef.h>

enum { WF_ACCOUNT_SIZE = 1024 };

typedef struct {
    char text[WF_ACCOUNT_SIZE];
    size_t lasting; /* the length of what holds for every solve */
} wf_account;

/* Adds a clause, as far as there is room. */
__attribute__((format(printf, 2, 3))) void wf_account_add(wf_account *account, const char *format,
                                                          ...);
