/* The functions of the rows in table.def. */
#pragma once

#include "elimination.h"
#include "jacobi.h"
#include "pattern.h"
#include "stages.h"
#include "sweeps.h"
#include "two_colours.h"
