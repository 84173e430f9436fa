/* What the program spares itself at its start, which a library cannot decide for its process. */
#pragma once

#include "request.h"

/* Before any thread starts. */
void quicken_start(const cli_request *request);
