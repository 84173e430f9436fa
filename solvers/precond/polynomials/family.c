#include "../preconditioner.h"

const wf_named_preconditioner wf_polynomial_family[] = {{NULL, NULL}};
