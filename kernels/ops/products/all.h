/* The functions of the rows in table.def. */
#pragma once

#include "lane_rows.h"
#include "masked_values.h"
#include "masks.h"
#include "row_patterns.h"
#include "row_values.h"
#include "short_runs.h"
#include "sorted_products.h"
#include "unions.h"
