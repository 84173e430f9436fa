/* The functions of the rows in table.def. */
#pragma once

#include "aggregates.h"
#include "character.h"
#include "coarsest.h"
#include "interpolation.h"
#include "modes.h"
#include "relaxation.h"
