/* A reference matrix in a numbering that has no locality. */
#pragma once

#include "reference.h"

/* P A P^T, for a random permutation P. */
reference *reference_renumbered(const reference *a);
