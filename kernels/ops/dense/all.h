/* The functions of the rows in table.def. */
#pragma once

#include "long_rows.h"
#include "many_columns.h"
#include "panels.h"
