/* The preconditioners that only multiply, by polynomials in A or by inverses found directly. */
#pragma once

#include "../preconditioner.h"

extern const wf_preconditioner_kind wf_block_jacobi, wf_chebyshev, wf_neumann;
