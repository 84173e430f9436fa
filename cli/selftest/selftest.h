/* weft selftest: checks each device, and each pair of them, against one CPU lane. */
#pragma once

#include "request.h"

void selftest(const cli_request *request);
