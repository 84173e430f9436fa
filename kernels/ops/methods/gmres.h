/* The kernels of GMRES, preconditioned on the right, with classical Gram-Schmidt.
 *
 * Basis vectors lie `stride` apart and are not normalised, which saves a pass over each. The
 * Hessenberg matrix is rotated as it grows, and `triangle` holds the result column by column. */
#pragma once

#include "progress.h"

KERNEL int64_t column_start(int64_t step)
{
    return step * (step + 1) / 2;
}

/* v = r; z = M v if there is an M */
KERNEL void gmres_start(strip_work strip, const scalar *restrict m, const scalar *restrict r,
                        scalar *restrict v, scalar *restrict z)
{
    FOR_STRIP (i, strip) {
        put(strip, 0, v, i, r[i]);
        put(strip, 1, z, i, times_diagonal(m, i, r[i]));
        add_to_sum(strip, 0, i, square((wide)r[i]));
    }
}

KERNEL void conclude_gmres_start(const gmres_start_operands *operands, const wf_number *totals)
{
    wf_gmres_column *first = operands->column;
    first->length = sqrt(totals[0].re);
    first->target = to_number(make_wide(first->length, 0));
    stop_if_solved(operands->progress, totals[0].re);
}

enum { VECTORS_IN_FLIGHT = WF_ON_GPU ? 4 : 1 };

/* Sums v^H w for this group's share of the basis vectors up to `step`. The last vector stands in
 * for any that a batch lacks, and its extra sums are ignored. */
KERNEL void gmres_project(strip_work strip, int step, int per_group, int64_t stride,
                          const scalar *restrict basis, const scalar *restrict w)
{
    const int first = strip.group * per_group;
    const int last = first + per_group - 1 < step ? first + per_group - 1 : step;
    scalar mine[STRIP_ITEMS];
    FOR_STRIP (i, strip)
        mine[slot_of(strip, i)] = w[i];
    UNROLL_BY(8)
    for (int k = 0; k < WF_GMRES_GROUP; k++) {
        if (k % VECTORS_IN_FLIGHT == 0 && first + k > last)
            break;
        const scalar *v = basis + (first + k < last ? first + k : last) * stride;
        FOR_STRIP (i, strip)
            add_to_sum(strip, k, i, inner(v[i], mine[slot_of(strip, i)]));
    }
}

/* Finds the weights that orthogonalise w, and applies the earlier rotations to the new column. */
KERNEL void project_column(int step, int per_group, const wf_number *restrict totals,
                           wf_gmres_column *restrict column, wf_number *restrict new_column)
{
    const double per_length = 1 / column[step].length;
    wide above = 0;
    UNROLL_BY(4)
    for (int k = 0; k <= step; k++) {
        const double inverse = 1 / column[k].length;
        const wide along =
            from_number(totals[k / per_group * WF_GMRES_GROUP + k % per_group]) * inverse;
        const wide h = along * per_length;
        column[k].weight = to_number(along * -inverse);
        if (k > 0) {
            const wide cosine = from_number(column[k - 1].cosine);
            new_column[k - 1] = to_number(conjugate(cosine) * above + h * column[k - 1].sine);
            above = cosine * h - above * column[k - 1].sine;
        } else {
            above = h;
        }
    }
    new_column[step] = to_number(above);
}

KERNEL void conclude_gmres_project(const gmres_project_operands *operands, const wf_number *totals)
{
    project_column(operands->step, operands->per_group, totals, operands->column,
                   operands->triangle + column_start(operands->step));
}

/* sum += the first `count` basis vectors times their weights */
KERNEL void add_combination(strip_work strip, int64_t count, int64_t stride,
                            const wf_gmres_column *restrict column, const scalar *restrict basis,
                            scalar *restrict sum)
{
    UNROLL_BY(4)
    for (int k = 0; k < count; k++) {
        const scalar weight = (scalar)from_number(column[k].weight);
        FOR_STRIP (i, strip)
            sum[slot_of(strip, i)] += weight * basis[k * stride + i];
    }
}

/* Turns w = A M v into the next basis vector; z = M w if there is an M. Dividing by the length of
 * v keeps the lengths from compounding. */
KERNEL void gmres_extend(strip_work strip, int step, int64_t stride,
                         const wf_gmres_column *restrict column, const scalar *restrict m,
                         const scalar *restrict basis, scalar *restrict w, scalar *restrict z)
{
    const real per_length = (real)(1 / column[step].length);
    scalar sum[STRIP_ITEMS];
    FOR_STRIP (i, strip)
        sum[slot_of(strip, i)] = w[i];
    add_combination(strip, step + 1, stride, column, basis, sum);
    FOR_STRIP (i, strip) {
        const scalar next = sum[slot_of(strip, i)] * per_length;
        put(strip, 0, w, i, next);
        put(strip, 1, z, i, times_diagonal(m, i, next));
        add_to_sum(strip, 0, i, square((wide)next));
    }
}

/* The rotation that removes the new subdiagonal entry also gives the residual. If the basis has
 * closed, that entry and the residual are 0, and the run stops with the solution. */
KERNEL void conclude_gmres_extend(const gmres_extend_operands *operands, const wf_number *totals)
{
    wf_gmres_column *column = &operands->column[operands->step];
    wf_number *corner = &operands->triangle[column_start(operands->step + 1) - 1];
    const double below = sqrt(totals[0].re), radius = hypot(hypot(corner->re, corner->im), below);
    if (!(radius > 0 && isfinite(radius))) {
        operands->progress->stop = radius == 0 ? WF_BROKE_DOWN : WF_BLEW_UP;
        return;
    }
    const wide cosine = from_number(*corner) * (1 / radius), target = from_number(column->target);
    const wide residual = target * -(below / radius);
    *corner = to_number(make_wide(radius, 0));
    column->cosine = to_number(cosine);
    column->sine = below / radius;
    column->target = to_number(conjugate(cosine) * target);
    column[1].target = to_number(residual);
    column[1].length = below;
    count_iteration(operands->progress, square(residual),
                    operands->step + 1 == operands->restart ? WF_CHECK : WF_RUNNING);
}

/* Back substitution, by one thread. A run is one cycle, so its iterations count the columns. */
KERNEL void gmres_solve(item_work item, const wf_progress *restrict progress,
                        const wf_number *restrict triangle, wf_gmres_column *restrict column)
{
    for (int64_t j = progress[item].iterations - 1; j >= 0; j--) {
        const wf_number *of_column = triangle + column_start(j);
        const wide y = from_number(column[j].target) * (1 / of_column[j].re);
        column[j].weight = to_number(y * (1 / column[j].length));
        UNROLL_BY(4)
        for (int64_t k = 0; k < j; k++)
            column[k].target =
                to_number(from_number(column[k].target) - from_number(of_column[k]) * y);
    }
}

/* u = M V y */
KERNEL void gmres_combine(strip_work strip, const wf_progress *restrict progress, int64_t stride,
                          const wf_gmres_column *restrict column, const scalar *restrict m,
                          const scalar *restrict basis, scalar *restrict u)
{
    scalar sum[STRIP_ITEMS];
    FOR_STRIP (i, strip)
        sum[slot_of(strip, i)] = 0;
    add_combination(strip, progress->iterations, stride, column, basis, sum);
    FOR_STRIP (i, strip)
        put(strip, 0, u, i, times_diagonal(m, i, sum[slot_of(strip, i)]));
}
