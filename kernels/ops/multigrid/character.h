/* What a sample of a matrix's rows says about the preconditioner that suits it. */
#pragma once

#include "columns.h"
#include "operands.h"
#include "shared_row.h"

enum {
    SAMPLED_SUM,
    ZERO_SUM,
    NEGATIVE_SUM,
    WEAK_SUM,
    WEAK_NEGATIVE_SUM,
    OPPOSING_SUM,
    BALANCED_SUM,
    REACH_SUM
};

/* Reads a row taken at random from stretch `item` of the rows. It is weak unless its diagonal entry
 * exceeds the sum of the others by the part `slack`, and balanced if its entries nearly cancel. */
KERNEL void read_character(team_work team, int64_t rows, int64_t samples, const int64_t *start,
                           const int32_t *column, const scalar *value, int64_t first_own,
                           int64_t own, const int64_t *ghost, double slack)
{
    const double most_imbalance = 0.02;
    const int64_t first = team.item * rows / samples;
    const uint64_t count = (uint64_t)((team.item + 1) * rows / samples - first);
    const int64_t row = first + (int64_t)(scramble((uint64_t)team.item + 1) % count);
    scalar part = 0;
    for (int64_t k = start[row] + team.member; k < start[row + 1]; k += team.size)
        part += column[k] == row ? value[k] : (scalar)0;
    const wide diagonal = (wide)team_sum(team, part);

    double size = 0, against = 0;
    wide balance = 0;
    for (int64_t k = start[row] + team.member; k < start[row + 1]; k += team.size)
        if (column[k] != row && magnitude(diagonal) > 0) {
            const wide ratio = (wide)value[k] / diagonal;
            size += modulus(ratio);
            against += fmax(0.0, -real_part(ratio));
            balance += ratio;
        }
    size = team_sum_real(team, size);
    against = team_sum_real(team, against);
    balance = (wide)team_sum(team, (scalar)balance) + (wide)1;
    if (team.member > 0)
        return;
    const bool is_weak = !(size < 1 - slack);
    const bool is_balanced = magnitude(balance) <= most_imbalance * size;
    if (start[row + 1] > start[row]) {
        const int64_t low = global_column(column[start[row]], first_own, own, ghost);
        const int64_t high = global_column(column[start[row + 1] - 1], first_own, own, ghost);
        *sum_at(team.sums, REACH_SUM, 0) += (wide)((double)(high - low) / 2);
    }
    *sum_at(team.sums, SAMPLED_SUM, 0) += (wide)1;
    *sum_at(team.sums, ZERO_SUM, 0) += (wide)(magnitude(diagonal) == 0 ? 1 : 0);
    *sum_at(team.sums, NEGATIVE_SUM, 0) += (wide)(real_part(diagonal) < 0 ? 1 : 0);
    *sum_at(team.sums, WEAK_SUM, 0) += (wide)(is_weak ? 1 : 0);
    *sum_at(team.sums, WEAK_NEGATIVE_SUM, 0) += (wide)(is_weak && real_part(diagonal) < 0 ? 1 : 0);
    *sum_at(team.sums, BALANCED_SUM, 0) += (wide)(is_weak && is_balanced ? 1 : 0);
    *sum_at(team.sums, OPPOSING_SUM, 0) += (wide)(is_weak && isfinite(size) ? against / size : 0);
}

KERNEL void conclude_character(const read_character_operands *operands, const wf_number *totals)
{
    const double sampled = fmax(1.0, totals[SAMPLED_SUM].re);
    operands->found->zero = totals[ZERO_SUM].re / sampled;
    operands->found->negative = totals[NEGATIVE_SUM].re / sampled;
    operands->found->weak = totals[WEAK_SUM].re / sampled;
    operands->found->reach = totals[REACH_SUM].re / sampled;
    const double weak = fmax(1.0, totals[WEAK_SUM].re);
    operands->found->weak_negative = totals[WEAK_NEGATIVE_SUM].re / weak;
    operands->found->balanced = totals[BALANCED_SUM].re / weak;
    operands->found->opposing = totals[OPPOSING_SUM].re / weak;
}
