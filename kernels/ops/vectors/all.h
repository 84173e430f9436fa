/* The functions of the rows in table.def. */
#pragma once

#include "basis.h"
#include "vector.h"
