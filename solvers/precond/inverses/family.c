#include "../preconditioner.h"

const wf_named_preconditioner wf_inverse_family[] = {{NULL, NULL}};
