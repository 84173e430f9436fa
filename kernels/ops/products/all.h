/* The functions of the rows in table.def. */
#pragma once

#include "operands.h"
#include "shapes.h"
