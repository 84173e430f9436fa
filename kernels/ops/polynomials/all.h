/* The functions of the rows in table.def. */
#pragma once

#include "blocks.h"
#include "chebyshev.h"
