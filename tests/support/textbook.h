/* Krylov methods as the textbooks give them, in long double, for their iteration counts. */
#pragma once

#include "reference.h"

enum { TEXTBOOK_RESTART = 10 };

/* The steps that "cg", "gmres" or "bicgstab" takes from x = 0 to ||b - A x|| <= rtol ||b||. */
int64_t textbook_iterations(const char *method, bool with_jacobi, const reference *a,
                            const number *b, double rtol);
