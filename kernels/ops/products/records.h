/* The records that these kernels and the host both read. */
#pragma once

#include "launch.h"
