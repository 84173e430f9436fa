/* A tiny system gets one CPU lane, as starting and joining more takes longer than solving it. */
#pragma once

#include "request.h"

/* Before any thread starts. It only changes the default of the option workers. */
void limit_lanes_if_tiny(const cli_request *request);
