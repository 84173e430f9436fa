/* The functions of the rows in table.def. */
#pragma once

#include "vector.h"
