/* The functions of the rows in table.def. */
#pragma once

#include "diagonals.h"
#include "import.h"
#include "plain.h"
#include "product.h"
#include "refill.h"
#include "remainder.h"
#include "residual.h"
#include "slices.h"
#include "sorting.h"
#include "values.h"
