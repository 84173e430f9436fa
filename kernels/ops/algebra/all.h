/* The functions of the rows in table.def. */
#pragma once

#include "moves.h"
#include "patterns.h"
