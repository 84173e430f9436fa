/* The functions of the rows in table.def. */
#pragma once

#include "many_columns.h"
#include "panels.h"
