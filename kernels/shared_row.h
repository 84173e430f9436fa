/* Rows for one thread each, or for a few where some are long. The host chooses, in row_teams.h. */
#pragma once

#include "shapes.h"

/* The row of this thread, which it shares with its 2^shift - 1 neighbours. */
KERNEL team_work share_row(solo_work thread, int shift)
{
    const int width = WF_ON_GPU ? 1 << shift : 1;
    const team_work row = {WF_ON_GPU ? thread.item >> shift : thread.item,
                           (int)thread.item & (width - 1), width, thread.sums};
    return row;
}

/* In the precision of `real`. */
KERNEL double team_sum_real(team_work team, double part)
{
    return real_part((wide)team_sum(team, (scalar)(real)part));
}
