/* The functions of the rows in table.def. */
#pragma once

#include "local_systems.h"
#include "strong.h"
#include "unscaling.h"
