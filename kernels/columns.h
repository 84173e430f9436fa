/* A lane numbers its `own` columns from 0 and its ghosts, the other lanes' columns that it uses,
 * from `own`. The entries of a row stay in the order of their global columns. */
#pragma once

#include "scalar.h"

KERNEL int64_t global_column(int32_t column, int64_t first_own, int64_t own, const int64_t *ghost)
{
    return column < own ? first_own + column : ghost[column - own];
}
