/* Decimal numbers, read alike in every locale. */
#pragma once

#include <locale.h>
#include <stdint.h>

enum { WF_SCAN_OVERREACH = 8 };

/* Both read the number that starts at `text` and return where it ends, or NULL if there is none.
 * They may load, and ignore, WF_SCAN_OVERREACH bytes after it. */

/* One that is too large becomes INT64_MAX or its negative. */
char *wf_scan_integer(char *text, int64_t *value);

/* Rounds correctly; one that is too large becomes infinite. The exponent may be Fortran's D, which
 * is then overwritten with E, or its three digits with no letter. */
char *wf_scan_real(char *text, locale_t c_locale, double *value);
