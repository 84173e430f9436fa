/* Kernels on panels: a lane's rows of a dense operand, given by an offset and two strides. Where
 * there is an `index`, the lane has `own` of the rows that it names, from `first` on. */
#pragma once

#include "operands.h"
#include "shapes.h"

/* Y = alpha X + beta Y */
#define UPDATE_PARAMETERS                                                                          \
    wf_number alpha, const scalar *alpha_times, int64_t alpha_offset, const scalar *restrict x,    \
        int64_t x_offset, wf_strides x_strides, wf_number beta, const scalar *beta_times,          \
        int64_t beta_offset, scalar *y, int64_t y_offset, wf_strides y_strides
#define UPDATE_ARGUMENTS                                                                           \
    alpha, alpha_times, alpha_offset, x, x_offset, x_strides, beta, beta_times, beta_offset, y,    \
        y_offset, y_strides
#define FACTOR_OF(name) factor_of(name, name##_times, name##_offset)
#define AT(panel, i, j)                                                                            \
    (panel)[panel##_offset + panel##_strides.row * (i) + panel##_strides.column * (j)]

KERNEL scalar factor_of(wf_number value, const scalar *times, int64_t offset)
{
    return (scalar)(times ? from_number(value) * (wide)times[offset] : from_number(value));
}

/* A complex product with 1 would not copy an infinity. */
KERNEL scalar scaled(scalar factor, scalar z)
{
    return WF_COMPLEX && factor == (scalar)1 ? z : factor * z;
}

KERNEL scalar conjugate_if(bool conjugates, scalar z)
{
    return WF_COMPLEX && conjugates ? (scalar)conjugate((wide)z) : z;
}

/* X is the sum of `sets` panels, laid end to end. `index` picks the rows of Y if it `scatters`, and
 * else those of X, where another lane's count as zeros. Items follow Y's order in memory. */
KERNEL void add_panel(item_work item, int64_t rows, int64_t cols, const int32_t *restrict index,
                      int64_t first, int64_t own, bool scatters, bool conjugates, int sets,
                      UPDATE_PARAMETERS)
{
    const bool by_rows = y_strides.column <= y_strides.row;
    const int64_t line = by_rows ? cols : rows;
    const int64_t outer = line == 1 ? item : item < line ? 0 : item / line;
    const int64_t i = by_rows ? outer : item - outer * line;
    const int64_t j = by_rows ? item - outer * line : outer;
    const int64_t picked = index ? index[i] - first : i;
    const bool is_own = !index || (picked >= 0 && picked < own);
    if (scatters && !is_own)
        return;

    const int64_t from = scatters ? i : picked, to = scatters ? picked : i;
    const scalar weight = FACTOR_OF(beta);
    const scalar old = is_zero(weight) ? (scalar)0 : AT(y, to, j);
    scalar sum = is_own ? AT(x, from, j) : (scalar)0;
    for (int set = 1; set < sets; set++)
        sum += AT(x, set * rows + from, j);
    sum = scaled(FACTOR_OF(alpha), conjugate_if(conjugates, sum));
    AT(y, to, j) = is_zero(weight) ? sum : sum + scaled(weight, old);
}

KERNEL void indexed_dot(strip_work strip, const int32_t *restrict index, int64_t first, int64_t own,
                        bool conjugates, const scalar *restrict x, int64_t x_offset,
                        wf_strides x_strides, const scalar *restrict y, int64_t y_offset,
                        wf_strides y_strides)
{
    FOR_STRIP (i, strip) {
        const int64_t picked = index[i] - first;
        const bool is_own = picked >= 0 && picked < own;
        const scalar left = is_own ? conjugate_if(conjugates, AT(x, i, 0)) : (scalar)0;
        add_to_sum(strip, 0, i, (wide)left * (wide)(is_own ? AT(y, picked, 0) : (scalar)0));
    }
}

KERNEL void conclude_indexed_dot(const indexed_dot_operands *operands, const wf_number *totals)
{
    if (operands->results > 0)
        operands->result[operands->result_offset] = (scalar)from_number(totals[0]);
}

/* `uses`, which starts cleared, counts how often each of the lane's rows is named. */
KERNEL void import_indices(item_work i, wf_index_form form, const char *given, int64_t size,
                           int64_t first, int64_t own, uint64_t *uses, int32_t *index,
                           wf_index_report *report)
{
    const int64_t number = form.wide ? ((const int64_t *)given)[i] : ((const int32_t *)given)[i];
    if (number < form.base || number - form.base >= size) {
        note_first(&report->outside, i);
        return;
    }
    const int64_t row = number - form.base;
    index[i] = (int32_t)row;
    if (row >= first && row - first < own && fetch_add(&uses[row - first], 1) > 0)
        note_first(&report->repeated, number);
}
