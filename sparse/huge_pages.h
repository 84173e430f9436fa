/* For large host arrays that are filled once: faults on small pages take longer than the filling.
 */
#pragma once

#include "failure.h"

/* `memory` is from malloc or its kin, or NULL. */
void wf_prefer_huge_pages(void *memory);

/* As wf_allocate. */
void *wf_allocate_on_huge_pages(wf_failure *failure, int64_t count, int64_t size);
