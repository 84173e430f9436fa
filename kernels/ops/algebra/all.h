/* The functions of the rows in table.def. */
#pragma once

#include "diagonal.h"
#include "export.h"
#include "moves.h"
#include "patterns.h"
#include "selection.h"
#include "transposes.h"
