/* The PC type "weft". */
#pragma once

#include "backend.h"

PetscErrorCode pc_create(PC pc);

/* NULL for a PC of another type. */
backend *pc_backend(PC pc);
