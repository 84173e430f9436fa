/* The functions of the rows in table.def. */
#pragma once

#include "bicgstab.h"
#include "cg.h"
#include "cg_pipelined.h"
#include "cg_single.h"
#include "gmres.h"
#include "minres.h"
#include "progress.h"
