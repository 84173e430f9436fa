/* The stabilised approximate inverse, M^-1 = Z D^-1 W^H. */
#pragma once

#include "../preconditioner.h"

extern const wf_preconditioner_kind wf_sainv;
