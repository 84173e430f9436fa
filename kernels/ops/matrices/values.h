/* Kernels that give a lane's CSR new values; sparse/entry_order.h explains `origin` and `run`. */
#pragma once

#include "import.h"
#include "search.h"

KERNEL void set_index(wf_index_form form, char *indices, int64_t i, int64_t index)
{
    if (form.wide)
        ((int64_t *)indices)[i] = index;
    else
        ((int32_t *)indices)[i] = (int32_t)index;
}

/* Item i is sorted pair i (see sorting.h), up to and including pair `count`. */
KERNEL void note_order(item_work i, int64_t count, const int64_t *tag, const int64_t *rank,
                       wf_index_form form, char *origin, char *run)
{
    if (i < count)
        set_index(form, origin, i, tag[i]);
    if (run && (i == 0 || rank[i] > rank[i - 1]))
        set_index(form, run, rank[i], i);
}

/* Duplicates are summed as merge_duplicates sums them. */
KERNEL scalar new_value(int64_t entry, wf_index_form form, const char *restrict origin,
                        const char *restrict run, const scalar *restrict given)
{
    if (!origin)
        return given[entry];
    if (!run)
        return given[given_index(form, origin, entry)];
    const int64_t base = given_index(form, run, 0), first = given_index(form, run, entry) - base;
    const int64_t end = given_index(form, run, entry + 1) - base;
    wide sum = (wide)given[given_index(form, origin, first)];
    for (int64_t next = first + 1; next < end; next++)
        sum += (wide)given[given_index(form, origin, next)];
    return (scalar)sum;
}

/* The bits of magnitude(z), which rise with it. A NaN in either part comes after infinity. */
KERNEL int64_t magnitude_bits(wide z)
{
    const int64_t re = (int64_t)bits_of(fabs(real_part(z)));
    const int64_t im = (int64_t)bits_of(fabs(imaginary_part(z)));
    return re > im ? re : im;
}

KERNEL void check_values(strip_work strip, int64_t rows, const int64_t *restrict start,
                         wf_index_form form, const char *restrict origin, const char *restrict run,
                         const scalar *restrict given, wf_import_report *restrict report)
{
    int64_t largest = 0;
    FOR_STRIP (i, strip) {
        const int64_t bits = magnitude_bits((wide)new_value(i, form, origin, run, given));
        largest = bits > largest ? bits : largest;
    }
    raise_to(&report->largest_value, (uint64_t)largest);
    if ((uint64_t)largest < bits_of(INFINITY))
        return;
    FOR_STRIP (i, strip)
        if (!is_finite((wide)new_value(i, form, origin, run, given)))
            note_first(&report->bad_value, first_not_below(start, 0, rows, i + 1) - 1);
}

KERNEL void take_values(strip_work strip, wf_index_form form, const char *restrict origin,
                        const char *restrict run, const scalar *restrict given,
                        scalar *restrict value)
{
    FOR_STRIP (i, strip)
        put(strip, 0, value, i, new_value(i, form, origin, run, given));
}
